"""Enrol, measure, interpret, decide. Everything that can change a number is here or below."""
