compute_environment: LOCAL_MACHINE
distributed_type: "NO"
mixed_precision: bf16
num_machines: 1
num_processes: 1
