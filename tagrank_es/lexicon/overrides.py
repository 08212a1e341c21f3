"""A team's synonyms and kinds, as changes to the shipped lexicon's answers."""

from tagrank_es.lexicon.entries import entries_of
from tagrank_es.lexicon.forms import normal_form
from tagrank_es.lexicon.synonyms import Rule, SynonymFile
from tagrank_es.lexicon.table import ENGLISH, table


class Overrides:
    """A term that is a sense's own name, such as "dog", takes the whole sense along: "dogs" and "Hund" too.

    Any other term, such as "Hund" on the left of =>, moves alone.
    """

    def __init__(self, file: SynonymFile) -> None:
        terms = [term for rule in file.rules for term in (*rule.terms, *rule.targets)] + list(file.kinds)
        self._entries = dict(zip(terms, entries_of(terms), strict=True))
        self._merged: dict[str, str] = {}
        self.forms: dict[str, str] = {}
        """The sense of each form that the file names, whatever the photo's other tags are."""
        self.other_senses: dict[str, list[str]] = {}
        for rule in sorted(file.rules, key=lambda rule: not rule.targets):
            self._add_mapping(rule) if rule.targets else self._add_equivalents(rule.terms)
        self.senses = {sense: self._root(sense) for sense in list(self._merged)}
        """What each sense that the file merges with another turns into."""
        self.forms = {form: self._root(sense) for form, sense in self.forms.items()}
        self._add_kinds(file.kinds)
        self.phrases = frozenset(entry.form for term, entry in self._entries.items() if " " in term)
        self.words = {
            normal_form(term): tuple(map(normal_form, term.split())) for term in terms if " " in term
        }

    def kind_of(self, form: str) -> int:
        """The kind that the file gives to this very form, or -1. The longest pattern wins."""
        if form in self._form_kinds or not form.startswith(self._prefixes):
            return self._form_kinds.get(form, -1)
        return self._prefix_kinds[next(filter(form.startswith, self._prefixes))]

    def _sense(self, term: str) -> str:
        return self.forms.get(self._entries[term].form, self._entries[term].sense)

    def _root(self, sense: str) -> str:
        path = []
        while sense in self._merged:
            path.append(sense)
            sense = self._merged[sense]
        self._merged.update(dict.fromkeys(path, sense))
        return sense

    def _merge(self, sense: str, target: str) -> None:
        if (sense := self._root(sense)) != (target := self._root(target)):
            self._merged[sense] = target

    def _add_mapping(self, rule: Rule) -> None:
        """A tag has one sense, that of the first target. A search looks for the other targets too."""
        first, entries = self._entries[rule.targets[0]], [self._entries[term] for term in rule.terms]
        # In "apples => apples", the term stands for itself, and no longer for "apple".
        is_itself = len(rule.targets) == 1 and all(entry.form == first.form for entry in entries)
        target = first.form if is_itself else self._sense(rule.targets[0])
        for entry in entries:
            if entry.form not in self.forms:
                self.forms[entry.form] = target
                if entry.form == entry.sense:
                    self._merge(entry.sense, target)
            self.other_senses.setdefault(entry.form, []).extend(map(self._sense, rule.targets))

    def _add_equivalents(self, terms: list[str]) -> None:
        """They take the sense that is the commonest English word, since the models know most about that."""
        senses = list(map(self._sense, terms))
        target = max(senses, key=_english_frequency)
        for term, sense in zip(terms, senses, strict=True):
            self.forms.setdefault(self._entries[term].form, sense)
            self._merge(sense, target)

    def _add_kinds(self, kinds: dict[str, int]) -> None:
        whole = {term: kind for term, kind in kinds.items() if not term.endswith("*")}
        self._form_kinds = {self._entries[term].form: kind for term, kind in whole.items()}
        self.sense_kinds = {self._root(self._sense(term)): kind for term, kind in whole.items()}
        self._prefix_kinds = {
            normal_form(term[:-1]): kind for term, kind in kinds.items() if term not in whole
        }
        self._prefixes = tuple(sorted(self._prefix_kinds, key=len, reverse=True))


def _english_frequency(sense: str) -> int:
    entry = entries_of([sense])[0]
    readings = slice(entry.first, entry.end)
    return int(table().frequencies[readings][table().languages[readings] == ENGLISH].max(initial=0))
