from tests.rules.marked import check

RULE = "reduce-dtype"


def test_settings_of_each_framework():
    check(
        RULE,
        """
        class Options:
            reduce_dtype: str = "bfloat16"  # <- suspected

        def build(config, master_weights):
            half = torch.float16
            MixedPrecision(reduce_dtype=half)  # <- suspected
            MixedPrecision(param_dtype=torch.bfloat16)  # <- suspected
            MixedPrecision(param_dtype=config.dtype, reduce_dtype=config.dtype)  # <- suspected
            zero = {"communication_data_type": "fp16"}  # <- suspected
            config.grad_reduce_in_fp32 = False  # <- suspected
            if master_weights:
                return MixedPrecisionPolicy(reduce_dtype=torch.float32)
            return MixedPrecisionPolicy()  # <- suspected
        """,
    )


def test_a_branch_makes_it_a_choice_and_a_comment_does_not():
    check(
        RULE,
        """
        def build(config, options):
            # Halves the bandwidth.
            MixedPrecision(reduce_dtype=torch.bfloat16)  # <- suspected
            if config.fast:
                MixedPrecision(reduce_dtype=torch.bfloat16)
            else:
                MixedPrecision(reduce_dtype=torch.float32)
            MixedPrecision(param_dtype=torch.bfloat16, reduce_dtype=config.reduce_dtype)
            MixedPrecision(param_dtype=torch.bfloat16, **options)
            MixedPrecision()
        """,
    )
