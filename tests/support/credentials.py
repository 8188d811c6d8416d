"""Made-up credentials, built at run time so that no scanner finds one in this repository."""

import random
import string


def random_text(length, alphabet=string.ascii_letters + string.digits, seed=1):
    return "".join(random.Random(seed).choices(alphabet, k=length))


def github_token():
    return "ghp_" + random_text(36)


def private_key():
    lines = [random_text(length, seed=seed) for seed, length in enumerate((64, 64, 64, 12))]
    return "\n".join(["-----BEGIN RSA PRIVATE KEY-----", *lines, "-----END RSA PRIVATE KEY-----"])
