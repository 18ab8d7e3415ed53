"""Pre-merge checks: conditions on a change as a whole, each off until a repository asks for it."""

from reviewer.checks.proposal import Failure, PullRequest
from reviewer.checks.stage import custom_checks, pre_merge_checks, with_answer

__all__ = ["Failure", "PullRequest", "custom_checks", "pre_merge_checks", "with_answer"]
