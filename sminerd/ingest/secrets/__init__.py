"""What a secret looks like. `ingest.redact` takes out whatever these kinds find."""
