"""The built-in rules, one to a file, in folders by subject."""
