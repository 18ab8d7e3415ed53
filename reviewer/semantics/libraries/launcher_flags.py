"""The long flags of torchrun, accelerate and deepspeed, with underscores between their words."""

LAUNCHER_FLAGS = frozenset(
    {
        *("nnodes", "nproc_per_node", "node_rank", "master_addr", "master_port", "standalone", "max_restarts"),
        *("rdzv_backend", "rdzv_endpoint", "rdzv_conf", "monitor_interval", "start_method", "local_ranks_filter"),
        *("config_file", "num_processes", "num_machines", "machine_rank", "main_process_ip", "main_process_port"),
        *("mixed_precision", "multi_gpu", "use_deepspeed", "deepspeed_config_file", "deepspeed_multinode_launcher"),
        *("dynamo_backend", "gradient_accumulation_steps", "zero_stage", "num_cpu_threads_per_process"),
        *("num_nodes", "num_gpus", "hostfile", "ssh_port"),
    }
)
