# On each machine, pass its --machine_rank and the first machine's --main_process_ip.
# num_processes counts the GPUs of all machines. They must share the output folder.
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
mixed_precision: bf16
num_machines: 2
num_processes: 8
machine_rank: 0
main_process_port: 29500
rdzv_backend: static
same_network: true
