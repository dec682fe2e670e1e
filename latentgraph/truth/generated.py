"""A small set of true and false statements, so that probes can be tried without a file."""

import random

from latentgraph.core.records import Claim

CAPITALS = """
Afghanistan:Kabul Albania:Tirana Algeria:Algiers Angola:Luanda Armenia:Yerevan Australia:Canberra
Austria:Vienna Azerbaijan:Baku Bangladesh:Dhaka Belarus:Minsk Belgium:Brussels Bulgaria:Sofia
Canada:Ottawa Chile:Santiago China:Beijing Colombia:Bogotá Croatia:Zagreb Cuba:Havana
Denmark:Copenhagen Ecuador:Quito Egypt:Cairo Estonia:Tallinn Finland:Helsinki France:Paris
Germany:Berlin Ghana:Accra Greece:Athens Hungary:Budapest Iceland:Reykjavik Iran:Tehran
Iraq:Baghdad Ireland:Dublin Italy:Rome Jordan:Amman Kenya:Nairobi Laos:Vientiane Latvia:Riga
Lebanon:Beirut Lithuania:Vilnius Mali:Bamako Mongolia:Ulaanbaatar Morocco:Rabat Nepal:Kathmandu
Nigeria:Abuja Norway:Oslo Pakistan:Islamabad Peru:Lima Poland:Warsaw Portugal:Lisbon Qatar:Doha
Romania:Bucharest Russia:Moscow Senegal:Dakar Serbia:Belgrade Slovakia:Bratislava
Slovenia:Ljubljana Somalia:Mogadishu Spain:Madrid Sweden:Stockholm Syria:Damascus Thailand:Bangkok
Tunisia:Tunis Turkey:Ankara Uganda:Kampala Ukraine:Kyiv Uruguay:Montevideo Uzbekistan:Tashkent
Venezuela:Caracas Zambia:Lusaka Zimbabwe:Harare
"""
NUMBERS = range(20, 90)


def generated_sets() -> dict[str, list[Claim]]:
    """Two sets and their opposites, row for row. No city or country gives a label away.

    Two cities trade countries in the false statements, so their four rows are one group.
    """
    draw = random.Random(0)
    capitals = [pair.split(":") for pair in CAPITALS.split()]
    draw.shuffle(capitals)
    places = [
        (city, capitals[other][0], other == row, str(row // 2))
        for row, (_, city) in enumerate(capitals)
        for other in (row, row ^ 1)
    ]
    numbers = [
        (number, other, number > other)
        for number in NUMBERS
        for other in (number - draw.randint(1, 10), number + draw.randint(1, 10))
    ]
    return {
        "capitals": [Claim(f"{a} is the capital of {b}.", t, group) for a, b, t, group in places],
        "neg_capitals": [
            Claim(f"{a} is not the capital of {b}.", not t, g) for a, b, t, g in places
        ],
        "greater": [Claim(f"{a} is greater than {b}.", true) for a, b, true in numbers],
        "less": [Claim(f"{a} is less than {b}.", not true) for a, b, true in numbers],
    }
