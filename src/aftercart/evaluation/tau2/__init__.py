"""The retail domain of tau2-bench. Its rules are a policy file like any shop's; the graphs know nothing of it."""
