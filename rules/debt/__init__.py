"""Rules that keep accepted debt from outliving its findings."""
