"""From a job to a report: the pipeline, triage, fixing and the catalogue of rules."""
