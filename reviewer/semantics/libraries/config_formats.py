"""The YAML and TOML files that other tools read, and no program of the repository's."""

OTHERS_NAMES = (
    "_config.yml",
    "_quarto.yml",
    "Cargo.toml",
    "Chart.yaml",
    "codecov.yml",
    "docker-compose*",
    "helmfile*",
    "mkdocs*",
    "myst.yml",
    "netlify.toml",
    "pixi.toml",
    "pnpm-*.yaml",
    "prek.toml",
    "pyrefly.toml",
    "ruff.toml",
    "*runtime_env.yaml",
    "tach.toml",
    "ty.toml",
    "uv.toml",
)
"""Patterns for a file's name."""

OTHERS_KEYS = {
    "Accelerate": {"distributed_type"},
    "a GitHub Action": {"name", "runs"},
    "a GitHub workflow": {"on", "jobs"},
    "AWS CloudFormation": {"AWSTemplateFormatVersion"},
    "Beaker": {"version", "tasks"},
    "conda": {"channels", "dependencies"},
    "a conda recipe": {"package", "source", "requirements"},
    "DeepSpeed": {"zero_optimization"},
    "Docker Compose": {"services"},
    "Fern": {"instances", "title"},
    "GitLab CI": {"stages", "variables"},
    "Helm": {"image", "replicaCount"},
    "Kubernetes": {"apiVersion"},
    "lm-evaluation-harness": {"task", "dataset_path"},
    "Python's logging": {"version", "handlers"},
    "OpenAPI": {"openapi"},
    "pre-commit": {"repos"},
    "Prometheus": {"scrape_configs"},
    "a Ray cluster": {"cluster_name", "provider"},
    "a Ray runtime environment": {"working_dir", "env_vars"},
    "SkyPilot": {"resources", "run"},
    "Sphinx's external contents": {"root", "subtrees"},
    "a Weights & Biases sweep": {"method", "parameters"},
}
"""The top-level keys that together mark a tool's file."""

REFUSE_A_REPEATED_KEY = ("omegaconf", "hydra", "ruamel", "strictyaml")
"""The libraries that raise on a key which a YAML mapping has twice."""
