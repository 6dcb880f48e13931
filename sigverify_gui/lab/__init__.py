"""The validation lab: each experiment turns a study into tables and plots."""
