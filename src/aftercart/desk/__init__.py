"""What staff do besides deciding approvals: receiving goods, working tickets, and answering for a customer's data."""
