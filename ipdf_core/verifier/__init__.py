"""What is done with new recordings: compare two, identify one, cluster many."""
