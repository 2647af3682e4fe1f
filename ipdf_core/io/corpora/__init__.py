"""Which recordings there are and who speaks in them: manifests, folders and Kaldi's data."""
