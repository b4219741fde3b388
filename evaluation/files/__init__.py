"""What users save: text, tables, lists, cell values, ids and file names."""
