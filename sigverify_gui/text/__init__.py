"""The sentences of findings, disclosures and the log, chosen from the catalogue by the facts."""
