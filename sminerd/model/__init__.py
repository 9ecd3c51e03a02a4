"""The frozen records that cross module borders. They hold data and no behaviour of any stage.

Before you change one, see which kind it is:

- Public: sent on the socket or printed as JSON. Fields are only added, and the class keeps its name and module.
  All of `requests`, `views`, `status`, `health`, `labels`, `trends`, `tasks`, `errors`, `settings`, `classifier`,
  `audit` and `ways`; and what those hold: `Choice`, `Status`, `SignalKind`, `Plan` with its parts, and the records of
  `guards`.
- Stored: kept in the data directory as JSON or msgpack. A new field needs a default; any other change needs a
  migration. `Choice`, `Proposal` with its edits, `Receipt`, `Action`, `ModelFix`, `ModelWording`, `ModelConflict`,
  `Audit`, `ApiKey`, and the records of `consent` and `guards`.
- Internal: all the rest, such as `cases`, `ingest`, `setup`, `turns`, and most of `signals` and `findings`.
"""
