"""What pages, scripts, configs and messages refer to, and which of those references lead nowhere."""
