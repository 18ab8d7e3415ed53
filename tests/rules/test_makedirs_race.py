from tests.rules.marked import check, fixed

RULE = "makedirs-race"


def test_racing_and_safe_creation():
    check(
        RULE,
        """
        import os
        from pathlib import Path
        import lightning

        def racing(folder):
            if not os.path.isdir(folder):
                os.mkdir(folder)  # <- note
            if not Path(folder).exists():
                Path(folder).mkdir(parents=True)  # <- note
            if os.path.exists(folder):
                return
            os.makedirs(folder)  # <- note

        def safe(folder, trainer, rank):
            if not os.path.exists(folder):
                os.makedirs(folder, exist_ok=True)
                try:
                    os.makedirs(folder)
                except FileExistsError:
                    pass
            own = f"{folder}/{rank}"
            if not os.path.exists(own):
                os.makedirs(own)
            if not trainer.is_global_zero:
                return
            if not os.path.exists(folder):
                os.makedirs(folder)
        """,
    )


def test_a_script_of_one_process():
    check(RULE, "import os\nif not os.path.exists(out):\n    os.makedirs(out)\n")


def test_the_fix_tolerates_the_folder():
    assert fixed(RULE, "import deepspeed\nif not out.exists():\n    out.mkdir()\n").endswith(
        "out.mkdir(exist_ok=True)\n"
    )
