"""The phones that the model tells apart, and the viseme of each."""

import numpy as np

from ..face.channels import VISEMES

PHONES_OF_VISEME = {
    "sil": "SIL",
    "PP": "P B M",
    "FF": "F V",
    "TH": "TH DH",
    "DD": "T D",
    "kk": "K G NG HH",
    "CH": "CH JH SH ZH",
    "SS": "S Z",
    "nn": "N L",
    "RR": "R ER",
    "aa": "AA AE AH AW AY",
    "E": "EH EY",
    "ih": "IH IY Y",
    "oh": "AO OW OY",
    "ou": "UW UH W",
}
PHONES = tuple(phone for viseme in VISEMES for phone in PHONES_OF_VISEME[viseme].split())
VOWELS = tuple(phone for phone in PHONES if phone[0] in "AEIOU")
VISEME_OF_PHONE = np.array([index for index, viseme in enumerate(VISEMES) for _ in PHONES_OF_VISEME[viseme].split()])
PHONES_TO_VISEMES = np.eye(len(VISEMES), dtype=np.float32)[VISEME_OF_PHONE]
SHUT_PHONES = PHONES.index("M") + 1
"""How many phones, at the start of the list, are made with the lips together."""
