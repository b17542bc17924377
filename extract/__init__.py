"""Papers to records: readers, linking, models, training and evaluation."""
