"""The examiner's bench, which shows no finding."""
