"""The frozen records that cross module borders. They hold data and no behaviour of any stage.

Before you change one, see which kind it is:

- Public: sent on the socket or printed as JSON. Fields are only added, and the class keeps its name and module.
  All of `requests`, `views`, `status`, `health`, `labels`, `trends`, `tasks`, `errors`, `settings` and `classifier`;
  and what those hold: `Choice`, `Status`, `SignalKind`, `Plan` with its parts, and the records of `guards`.
- Stored: kept in the database as JSON or msgpack. A new field needs a default; any other change needs a migration.
  `Choice`, `Proposal` with its edits, `Receipt`, `Action`, `ModelFix`, and the records of `guards`.
- Internal: all the rest, which is `cases`, `ingest`, `setup`, `turns`, and most of `signals` and `findings`.
"""
