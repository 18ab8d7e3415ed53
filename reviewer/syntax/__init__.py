"""Readers that turn a file's bytes into text, trees and positions."""
