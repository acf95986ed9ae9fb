"""Measuring policies, and comparing algorithms over seeds and settings."""

from sb3_lhua.experiments.comparison import compare
from sb3_lhua.experiments.config import Comparison, Entry
from sb3_lhua.experiments.evaluation import Evaluation, Evaluator, greedy, rule_agent
from sb3_lhua.experiments.results import Results

__all__ = [
    "Comparison",
    "Entry",
    "Evaluation",
    "Evaluator",
    "Results",
    "compare",
    "greedy",
    "rule_agent",
]
