"""Reading diagrams as people type and paste them."""

import pytest

from helpers import Diagram, World

PASTED = """dag {
bb="-3,-2,3,2"
"birth weight" [adjusted,pos="0.100,-1.000"]
U [latent,pos="-0.5,1"]
death [outcome,pos="1.400,0.000"]
smoking [exposure,pos="-1.200,0.000"]
"birth weight" -> death
U -> { "birth weight" death }
smoking -> "birth weight" smoking -> death [pos="0.1,0.5"]
}
"""


@pytest.mark.parametrize(
    "text",
    [
        "L -> A; L -> Y; A -> Y",
        "A<-L->Y;;A->Y;",
        "\r\n  L → A → Y\r\n\r\n\tY ← L\r\n",
        "L -> {A, Y}; A -> Y",
        "dag{L->{A Y} A\n->\nY}",
        [("L", "A"), ["L", "Y"], ("A", "Y")],
    ],
)
def test_spellings_of_one_diagram(text):
    assert set(Diagram(text).graph.edges) == {("L", "A"), ("L", "Y"), ("A", "Y")}


def test_names_keep_their_spaces_and_punctuation():
    diagram = Diagram('cost ($) -> follow-up  visit; "age > 65; \\"old\\"" -> BMP6.10; âge')
    assert diagram.variables == ["cost ($)", "follow-up visit", 'age > 65; "old"', "BMP6.10", "âge"]


def test_dagittys_marks_become_defaults():
    diagram = Diagram(PASTED)
    assert diagram.unmeasured == {"U"}
    assert diagram.graph.number_of_edges() == 5
    assert diagram.graph.nodes["birth weight"]["pos"] == (0.1, 1)
    assert diagram.adjustment_sets() == []
    assert "birth weight is a mediator" in str(diagram.check())
    assert diagram.check(adjust=[])


def test_a_two_headed_arrow_is_an_unmeasured_common_cause():
    diagram = Diagram("A <-> L <-> Y; L <-> A; A -> Y")
    assert diagram.unmeasured == {"U(A, L)", "U(L, Y)"}
    assert diagram.check("A", "Y", [])
    assert not diagram.check("A", "Y", ["L"])


def test_variables_are_in_the_order_of_their_arrows():
    assert Diagram("A <-> L -> Y").variables == ["A", "L", "U(A, L)", "Y"]


@pytest.mark.parametrize("text", ["A -> Y" + " " * 50_000 + ",", "{" + "[" * 50_000 + "}"], ids=len)
def test_a_long_slip_is_refused(text):
    with pytest.raises(ValueError, match="Cannot read"):
        Diagram(text)


def test_repr_builds_the_same_diagram():
    diagram = Diagram('A <-> Y; "age > 65" -> A; blood pressure -> Y; alone [selected]')
    again = eval(repr(diagram))
    assert again.selected == {"alone"}
    assert set(again.graph.edges) == set(diagram.graph.edges)
    assert (set(again.variables), again.unmeasured) == (set(diagram.variables), diagram.unmeasured)


@pytest.mark.parametrize(
    "text",
    [
        *(f"A {arrow} Y" for arrow in ["--", "-->", "=>", ">", "-", "- >", "@->", "~", "–", "⇒"]),
        "A ->",
        "-> Y",
        "A -> Y, L -> A",
        'A -> "Y',
        "A -> {L Y",
        "{age, sex -> Y}",
        "cost ($) []",
        "A -> Y # note",
        "dag { A -- Y }",
    ],
)
def test_unsupported_syntax(text):
    with pytest.raises(ValueError, match="Cannot read"):
        Diagram(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("A -> L -> Y -> A", "A -> L -> Y -> A form a cycle"),
        ("A -> A", "cycle"),
        (" ", "empty"),
        ("pdag { A -> Y }", "'pdag'"),
        ("dagitty('dag { A -> Y }')", "Paste"),
        ("dag { A -> Y", "Paste"),
        ("dag { A -> S S [chosen] }", "'chosen' on S"),
        ("age [y] -> Y", "brackets in double quotes"),
        ("A -> weight [kg]", "brackets in double quotes"),
        ("A -> U [latent]", "line of its own"),
        ('A [pos="1"]', "two numbers"),
        ({"AB": "Y"}, "pairs"),
        (None, "pairs"),
    ],
)
def test_refusals_say_why(text, message):
    with pytest.raises(ValueError, match=message):
        Diagram(text)


@pytest.mark.parametrize(
    "text",
    [
        "A -> Y  L -> A  L -> Y",
        "A -> Y L -> M",
        "age -> smoking age -> cancer smoking -> cancer",
        "drug -> death\tage -> stroke",
        "drug -> death; age -> drug sex -> death",
        "age -> A; sex -> A; age sex -> Y",
        "age -> A; sex -> A; age and sex -> Y",
        "age -> A; sex -> A; age+sex -> Y",
        "age + sex -> Y",
        "A -> Y; L -> A; L-Y",
        "A -> Y; L causes A",
        "A -> Y // the effect",
        "1. L -> A\n2. L -> Y",
        "* L -> A\n* L -> Y",
        "A <--L",
        "'age' -> A; age -> Y",
        "Age -> A; age -> Y",
        "L -> Y; A -> Y.",
        "blood_pressure -> A; blood pressure -> Y",
        "blood pressure -> A; L -> {blood pressure Y}",
        "dag { smoking -> blood pressure\nblood pressure -> death }",
        "dag { birth weight -> death }",
    ],
)
def test_no_slip_makes_a_phantom_variable(text):
    with pytest.raises(ValueError, match="double quotes"):
        Diagram(text)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("A <- baseline pain -> pain", {"A", "baseline pain", "pain"}),
        ("weight -> weight gain -> Y", {"weight", "weight gain", "Y"}),
        ("A -> vitamin D -> Y", {"A", "vitamin D", "Y"}),
        ("L -> {blood pressure, age}", {"L", "blood pressure", "age"}),
        ('L -> {A, "birth weight" Y}', {"L", "A", "birth weight", "Y"}),
        ("“age [y]” -> A; A\u200b -> A*", {"age [y]", "A", "A*"}),
        ("a\u0302ge -> A; âge -> a", {"âge", "A", "a"}),
        ('A -> "Y L" -> M; "Age" -> "age"', {"A", "Y L", "M", "Age", "age"}),
        ("dag { A L Y L -> A L -> Y }", {"A", "L", "Y"}),
    ],
)
def test_names_that_are_clear_are_read(text, names):
    assert set(Diagram(text).variables) == names


def test_the_diagram_that_dagitty_opens_with():
    diagram = Diagram("""dag {
    A [selected,pos="-2.200,-1.520"]
    B [pos="1.400,-1.460"]
    D [outcome,pos="1.400,1.621"]
    E [exposure,pos="-2.200,1.597"]
    Z [adjusted,pos="-0.300,-0.082"]
    A -> E
    A -> Z [pos="-0.791,-1.045"]
    B -> D
    B -> Z [pos="0.680,-0.496"]
    E -> D
    }""")
    assert diagram.adjustment_sets() == [{"Z"}]
    assert diagram.check()
    assert "selected on A" in str(diagram.check())
    assert World(diagram).coefficient(["Z"]) == 1


def test_selection_cannot_be_undone():
    diagram = Diagram("A -> S <- U -> Y; {S [selected]}")
    assert not diagram.check("A", "Y", adjust=[])
    assert not diagram.d_separated("A", "Y")
    assert diagram.adjustment_sets("A", "Y") == [{"U"}]
    with pytest.raises(ValueError, match="must vary"):
        diagram.check("A", "S")


def test_a_group_blocks_a_path_only_when_whole_but_harms_in_part():
    groups = {"history": ["stroke", "cancer"], "later": ["pills", "visits"], "labs": ["Na", "K"]}
    diagram = Diagram("A <- history -> Y; A -> later -> Y <- labs", groups=groups)
    assert diagram.adjustment_sets("A", "Y") == [{"history"}]
    assert diagram.check("A", "Y", ["history"])
    assert diagram.check("A", "Y", ["cancer", "stroke", "Na"])
    assert not diagram.check("A", "Y", ["stroke"])
    assert "also holds cancer" in str(diagram.check("A", "Y", ["stroke"]))
    assert not diagram.check("A", "Y", ["cancer", "stroke", "pills"])
    assert eval(repr(diagram)).groups == groups


@pytest.mark.parametrize(
    ("groups", "message"),
    [({"M": ["x"]}, "no variable named 'M'"), ({"L": []}, "empty"), ({"L": ["A"]}, "one place")],
)
def test_groups_that_make_no_sense(groups, message):
    with pytest.raises(ValueError, match=message):
        Diagram("L -> A -> Y", groups=groups)


def test_an_unknown_unmeasured_variable():
    with pytest.raises(ValueError, match="no variable named 'U'"):
        Diagram("A -> Y", unmeasured=["U"])
