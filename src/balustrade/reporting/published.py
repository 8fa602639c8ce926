"""The figures of Mareček and Rosa (2019), to print beside ours."""

# Their Table 1.
BLEU = {"en-de": 33.5, "en-fr": 45.2, "de-en": 39.8, "de-fr": 32.9, "fr-en": 42.1, "fr-de": 24.3}
# Precision, recall and F1 in their Table 2, by language and system.
TREES = {
    ("en", "rbal"): (30.1, 24.3, 26.8),
    ("en", "lbal"): (27.8, 20.8, 23.8),
    ("en", "rand.init"): (25.1, 20.0, 22.3),
    ("en", "en-de"): (35.4, 30.6, 32.8),
    ("en", "en-fr"): (35.4, 30.2, 32.6),
    ("de", "rbal"): (39.1, 31.3, 34.8),
    ("de", "lbal"): (38.1, 27.6, 32.0),
    ("de", "rand.init"): (33.7, 25.9, 29.3),
    ("de", "de-en"): (46.1, 39.6, 42.6),
    ("de", "de-fr"): (46.7, 40.9, 43.6),
    ("fr", "rbal"): (34.3, 28.7, 31.3),
    ("fr", "lbal"): (32.5, 25.4, 28.5),
    ("fr", "rand.init"): (26.1, 24.4, 25.3),
    ("fr", "fr-en"): (44.4, 39.7, 41.9),
    ("fr", "fr-de"): (46.9, 41.7, 44.2),
}
# What head addition gains in those three, in their Table 3.
GAINS = {
    "en-de": (9.48, 7.01, 8.10),
    "en-fr": (8.43, 6.23, 7.19),
    "de-en": (4.60, 2.06, 3.13),
    "de-fr": (5.96, 1.76, 3.52),
    "fr-en": (11.58, 8.54, 9.91),
    "fr-de": (12.16, 8.63, 10.20),
}
# Each layer's share of the chosen heads, in their Table 4.
LAYER_SHARES = {1: 36, 2: 3, 3: 10, 4: 10, 5: 19, 6: 21}
# Shares of heads, from their section 4.
CLASS_SHARES = {"balustrade": "about 2/3", "none": "about 1/5"}

# Their translators.
LAYERS, WIDTH, PAIRS, EPOCHS, SUBWORDS = 6, 512, 486_272, 10, 100_000
