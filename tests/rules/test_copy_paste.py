from tests.rules.marked import check, fixed

RULE = "copy-paste"


def test_lines_that_were_not_fully_edited():
    findings = check(
        RULE,
        """
        class State:
            history: list

            def __init__(self, lr, decay, config):
                self.lr = lr
                self.decay = lr  # <- warning
                self.top_k = config["top_k"]
                self.top_p = config["top_k"]  # <- suspected
                print(config["top_p"])

            def save(self):
                return {
                    "latest": tensor(self.latest),
                    "history": tensor(self.latest),  # <- suspected
                }

        def losses(train_total, train_count, val_total, val_count):
            train_loss = train_total / train_count
            val_loss = val_total / train_count  # <- warning

        def attend(self, hidden):
            query_states = self.query_proj(hidden)
            key_states = self.query_proj(hidden)  # <- suspected
            return self.key_proj

        def report(options, train_loss, val_loss, rate, decay):
            log("train_loss", train_loss)
            log("val_loss", train_loss)  # <- warning
            if rate is not None:
                options["rate"] = rate
            if decay is not None:
                options["decay"] = rate  # <- suspected

        def build(args):
            print(args.eval_batch)
            return Trainer(
                train_batch=args.train_batch,
                eval_batch=args.train_batch,  # <- suspected
            )
        """,
    )
    assert "`val_loss` uses `train_count` where its neighbour's pattern calls for `val_count`" in " ".join(
        one.message for one in findings
    )


def test_a_short_name_counts_when_its_own_value_is_never_read():
    code = """
        def split(q, k, v, heads):
            k = k.reshape(heads, -1)
            v = k.reshape(heads, -1)  {}
            return q, k, v
        """
    check(RULE, code.format("# <- warning"))
    check(RULE, code.format("").replace("heads):", "heads):\n            print(v)"))


def test_a_repeated_value_among_others_that_take_their_own_and_an_attribute_that_is_never_read():
    check(
        RULE,
        """
        def step(logits, advantages, mask):
            print(mask)
            return loss(logits=logits, advantages=advantages, mask=advantages)  # <- warning

        class Attention:
            def __init__(self):
                self.query_proj, self.key_proj = Linear(), Linear()

            def forward(self, hidden):
                query_states = self.query_proj(hidden)
                key_states = self.query_proj(hidden)  # <- warning
        """,
    )


def test_sharing_that_is_meant():
    check(
        RULE,
        """
        def fine(self, in_channels, out_channels, data, noise, source, target, size):
            Conv(in_channels=out_channels, out_channels=out_channels)
            data_scale = ones(data.device)
            noise_scale = ones(data.device)
            copy(source=target, target=source)
            self.size = size
            self.capacity = size
            train_set = split(train_set)
            val_set = split(train_set)
        """,
    )


def test_the_fix_uses_the_name_that_fits():
    code = "def crop(width, height):\n    return resize(width=height, height=height)\n"
    assert "resize(width=width, height=height)" in fixed(RULE, code)


def test_one_size_for_two_is_a_warning_only_when_it_is_new():
    code = """
        def build(embed_dim, hidden_dim, horizon):
            print(hidden_dim)
            return Encoder(embed_dim=embed_dim, hidden_dim=embed_dim, horizon=horizon)  # <- {}
    """
    check(RULE, code.format("suspected"))
    check(RULE, code.format("warning"), before={})
