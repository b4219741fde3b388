"""What a report states, apart from its wording. It is the same in every language."""
