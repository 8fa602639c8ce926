"""A toy language in which a verb agrees with a distant subject, and a model that learns it."""

import functools
import random

import torch
import transformers as hf

from helpers.language_models import word_tokeniser

SUBJECTS, VERBS, OTHERS = "abcd", "ABCD", "pqrstu"
LENGTH = 12


def conllu(sentences):
    """Return trees as text. Each is a list of words, as (form, tag, head, relation)."""
    return "\n".join(
        "".join(
            f"{number}\t{form}\t_\t{tag}\t_\t_\t{head}\t{relation}\t_\t_\n"
            for number, (form, tag, head, relation) in enumerate(words, 1)
        )
        for words in sentences
    )


def agreeing_words(generator):
    """Return words such as `p b q r then B s`, and the places of the subject and the verb."""
    words, kind = generator.choices(OTHERS, k=LENGTH), generator.randrange(4)
    subject = generator.randrange(3)
    verb = subject + generator.choice([3, 5])
    words[subject], words[verb - 1], words[verb] = SUBJECTS[kind], "then", VERBS[kind]
    return words, subject, verb


def agreement_trees(count):
    """A word hangs on the next, but the subject on its verb, and `idle` on an unrelated word."""
    generator, trees = random.Random(0), []
    for _ in range(count):
        words, subject, verb = agreeing_words(generator)
        arcs = {place: (place + 2, "next") for place in range(LENGTH - 1)}
        arcs |= {subject: (verb + 1, "subject"), 7: (LENGTH, "idle"), LENGTH - 1: (0, "root")}
        trees.append([(word, "NOUN", *arcs[place]) for place, word in enumerate(words)])
    return conllu(trees)


def made_up_trees(count, generator):
    """Each word hangs on any that came before it in a random order."""
    trees = []
    for _ in range(count):
        order = generator.sample(range(1, LENGTH + 1), LENGTH)
        heads = {word: generator.choice(order[:i] or [0]) for i, word in enumerate(order)}
        words = enumerate(agreeing_words(generator)[0], 1)
        trees.append([(w, "NOUN", heads[n], generator.choice("xy")) for n, w in words])
    return conllu(trees)


@functools.cache
def agreement_model(steps):
    """Return a GPT-2 of one layer after so many steps of training, and its tokeniser."""
    tokeniser, generator = word_tokeniser([*SUBJECTS, *VERBS, *OTHERS, "then"]), random.Random(1)
    sizes = {"n_embd": 32, "n_layer": 1, "n_head": 4, "n_positions": LENGTH + 1}
    torch.manual_seed(0)
    model = hf.GPT2LMHeadModel(hf.GPT2Config(vocab_size=len(tokeniser), **sizes)).eval()
    optimiser = torch.optim.Adam(model.parameters(), 0.003)
    for _ in range(steps):
        batch = (["<s>", *agreeing_words(generator)[0]] for _ in range(24))
        ids = torch.tensor([*map(tokeniser.convert_tokens_to_ids, batch)])
        optimiser.zero_grad()
        model(ids, labels=ids).loss.backward()
        optimiser.step()
    return model, tokeniser
