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


def test_choices():
    check(
        RULE,
        """
        def build(config, options):
            # Halves the bandwidth.
            MixedPrecision(reduce_dtype=torch.bfloat16)
            if config.reduce_in_half:
                MixedPrecision(reduce_dtype=torch.bfloat16)
            MixedPrecision(param_dtype=torch.bfloat16, reduce_dtype=config.reduce_dtype)
            MixedPrecision(param_dtype=torch.bfloat16, **options)
            MixedPrecision()
        """,
    )
