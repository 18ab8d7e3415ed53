"""The GitHub bot: from an event to a change, and from its report to comments."""
