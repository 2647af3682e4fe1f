"""From labelled clips on disk to a tested classifier."""
