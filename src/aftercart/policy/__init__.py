"""The shop's rules: one validated file, and pure functions from facts to a proposal or a refusal."""
