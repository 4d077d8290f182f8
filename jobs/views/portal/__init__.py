"""What a researcher can reach. Nothing here may read a run or a dataset."""
