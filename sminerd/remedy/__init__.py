"""From a finding to its fix: what exists already, where the fix belongs, and the exact change."""
