"""The model and the sandbox. The model investigates and proposes; our code checks what it claims."""
