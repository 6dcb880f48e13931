"""Every way in which the examiner can change a case. An action drives undo, the log and saving."""
