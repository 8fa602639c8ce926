"""Tables, figures, the explorer and the report. Each is made from the stages' records."""
