"""Pacman's rules, mazes and features, on moves that can be worked with a pencil."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import statrl_cli as statrl
from statrl_cli.approx.bases import own
from statrl_cli.approx.features import encode_all
from statrl_cli.core.errors import InputError
from statrl_cli.envs.pacman import pacman
from statrl_cli.envs.pacman.features import NAMES
from statrl_cli.experience.rollout import collect
from statrl_cli.inputs.file import InputFile
from statrl_cli.kernel.cache import using_jit
from statrl_cli.kernel.random import unseeded
from statrl_cli.learning.context import Context
from statrl_cli.policies.fixed import uniform


@pytest.fixture(autouse=True)
def plain_python():
    with using_jit(False):
        yield


class Play:
    def __init__(self, maze, **settings):
        self.problem = pacman(maze, **settings)
        self.game = self.problem.simulator(unseeded())
        self.state = self.game.reset()

    def moves(self, actions):
        """The rewards of these actions, none but the last of which may end the game."""
        rewards, self.ended = [], False
        for action in actions.split():
            assert not self.ended
            reward, self.state, self.ended = self.game.step(self.state, self.problem.actions.index(action))
            rewards.append(reward)
        return rewards

    @property
    def board(self):
        return self.problem.describe(np.array(self.state))

    @property
    def won(self):
        return self.game.measure(0, self.state, self.state)

    def shares_of_boards(self, actions, games=2000):
        boards = Counter()
        for _ in range(games):
            self.state = self.game.reset()
            self.moves(actions)
            boards[self.board] += 1 / games
        return boards

    def features(self, action, names=None):
        """Ten times each feature."""
        features = own(Context(self.problem), names)
        values = encode_all(features, self.problem.state_like, np.array([self.state]))[1]
        return list(10 * values.reshape(5, -1)[self.problem.actions.index(action)])


def test_moves_dots_and_the_win():
    play = Play("P_..")
    assert play.moves("right stop right") == [-1, -1, 9]
    assert (play.board, play.ended, play.won) == ("__>.", False, 0)
    assert play.moves("left right right") == [-1, -1, 509]
    assert (play.board, play.ended, play.won) == ("___>", True, 1)


def test_walls_and_edges_remove_actions():
    play = Play("P#/_.")
    allowed = [
        name for k, name in enumerate(play.problem.actions) if play.problem.available.allows(play.state, k)
    ]
    assert allowed == ["down", "stop"]


@pytest.mark.parametrize(
    ("maze", "action", "reward", "board"),
    [
        (".PG_", "right", -501, "._X_"),  # they cannot swap places
        (".P_G", "right", -501, "._X_"),
        (".PG", "stop", -501, ".X_"),
        (".P.G", "right", -491, "._X_"),
        ("G_PG#/##.##", "right", -501, "G__X#/##.##"),  # no ghost moves once the game is over
    ],
)
def test_being_caught(maze, action, reward, board):
    play = Play(maze)
    assert (play.moves(action), play.board, play.ended, play.won) == ([reward], board, True, 0)


def test_the_last_dot_wins_even_under_a_ghost():
    play = Play("P.G")
    assert play.moves("stop") == [-1]
    assert play.board == "PG_"
    assert (play.moves("right"), play.won) == ([509], 1)


def test_a_ghost_turns_back_only_at_a_dead_end():
    play = Play("G___/##_#/##_#/##_#/##_#/##_#/##_#/.P_#")
    boards = play.shares_of_boards("stop stop stop stop", games=400)
    tops = {board[:14] for board in boards}
    assert tops == {"__G_/##_#/##_#", "____/##_#/##G#"}


def test_a_scared_ghost_moves_at_half_speed_is_eaten_and_returns_unscared():
    play = Play(".Po____G")
    play.moves("right")
    assert play.board == "._>___g_"  # halfway into that cell
    play.moves("stop")
    assert play.board == "._>___g_"
    assert play.moves("right stop") == [-1, -1]
    assert play.board == ".__>_g__"
    assert play.moves("right") == [199]  # the ghost comes within half a cell
    assert (play.board, play.ended) == (".___>__G", False)
    assert play.moves("stop stop stop") == [-1, -1, -501]


def test_pacman_eats_a_ghost_that_is_half_a_cell_away():
    play = Play(".Po_G")
    assert play.moves("right") == [-1]
    assert play.moves("right") == [199 - 500]  # it returns next to him, and moves at once


def test_fright_lasts_forty_moves():
    play = Play(".Po" + "_" * 30 + "G")
    play.moves("right" + " stop" * 38)
    assert play.board.index("g") == 33 - 20
    play.moves("stop")
    assert play.board.index("G") == 33 - 20
    play.moves("stop stop")
    assert play.board.index("G") == 33 - 22


CROSS = "###_#/###_#/.P_G_/###_#"


@pytest.mark.parametrize(("ghosts", "towards"), [("random", 1 / 4), ("chasing", 0.8 + 0.2 / 4)])
def test_how_often_a_ghost_heads_for_pacman(ghosts, towards):
    boards = Play(CROSS, ghosts=ghosts).shares_of_boards("stop")
    assert boards.pop("###_#/###_#/.PG__/###_#") == pytest.approx(towards, abs=0.04)
    assert list(boards.values()) == pytest.approx([(1 - towards) / 3] * 3, abs=0.04)


def test_a_scared_chasing_ghost_flees():
    boards = Play(".Po__G__", ghosts="chasing").shares_of_boards("right")
    assert boards["._>___g_"] == pytest.approx(0.8 + 0.2 / 2, abs=0.03)


def test_the_same_board_at_another_time_is_another_state():
    play = Play("P_.")
    first = play.state
    play.moves("stop")
    assert play.board == "P_." and play.state != first


def test_more_dots_than_one_word_holds():
    play = Play("P" + "." * 130)
    assert play.moves("right " * 130) == [9] * 129 + [509]


def test_the_four_default_features():
    play = Play("_.__/.P.G/#__#")
    assert play.features("up") == pytest.approx([1, 0, 1, 0])
    assert play.features("right") == pytest.approx([1, 1, 0, 0])
    assert play.features("down") == pytest.approx([1, 0, 0, 2 / 12])
    assert play.features("stop") == pytest.approx([1, 0, 0, 1 / 12])


def test_distances_go_round_walls():
    assert Play("P#./_#_/___").features("down", ["dot_distance"]) == pytest.approx([5 / 9])


def test_the_other_features():
    play, names = Play("oP__.#/_##___/_____G"), list(NAMES[4:])
    assert play.features("right", names) == pytest.approx([5 / 18, 1, 1 / 9, 1, 1, 1])
    assert play.features("left", names) == pytest.approx([7 / 18, 1, 1 / 25, 0, 0, 1])
    play.moves("left")
    assert play.features("stop", ["ghost_count", "start_state"]) == [0, 0]


def test_an_unknown_feature_gets_the_nearest_name():
    with pytest.raises(InputError, match="did you mean 'in_tunnel'"):
        Play("small").features("stop", ["tunnel"])


def test_a_file_from_another_editor_gives_the_same_maze():
    text = "\ufeff\r\n  #####\r\n  #P .#  \r\n  #####\r\n\r\n"
    problem = pacman(file=InputFile.of("maze.txt", text.encode()))
    assert problem.describe(np.array(problem.simulator(unseeded()).reset())) == "#####/#P_.#/#####"


@pytest.mark.parametrize(
    ("maze", "message"),
    [
        ("\n####\n#P.#\n###", "line 4: has 3 cells, but the first row has 4"),
        ("P./_x", "line 2, column 2: 'x' is none of"),
        ("P./_P", "line 2, column 2: 'P' is a second Pacman"),
        ("P.#G", "line 1, column 4: 'G' is walled off"),
        ("..G", "has no Pacman"),
        ("", "has no Pacman"),
        ("#Po#", "has no dot"),
        ("P." + "G" * 17, "limit of 16 ghosts"),
        ("P" + "." * 2500, "the limit is 2,500"),
        ("medum", "did you mean 'medium'"),
    ],
)
def test_a_bad_maze_is_refused_with_its_place(maze, message):
    with pytest.raises(InputError, match=message):
        pacman(maze)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.text("#._ oG", min_size=4, max_size=4), max_size=3), st.text("P.#G\0/é", max_size=4))
def test_a_mangled_maze_is_played_or_refused(rows, extra):
    try:
        problem = pacman("\n".join([*rows, extra.rjust(4, ".")]), ghosts="chasing")
    except InputError:
        return
    context = Context(problem)
    assert np.isfinite(collect(context, uniform(context), 0, 0, steps=20).reward).all()


def test_compiled_games_equal_plain_ones():
    context = Context(pacman("Po.._/.#.#./..G.o", ghosts="chasing"))
    plain = collect(context, uniform(context), 0, 0, steps=1500)
    with using_jit(True):
        compiled = collect(context, uniform(context), 0, 0, steps=1500)
    assert {199, 509, -501} <= set(plain.reward)
    np.testing.assert_array_equal(compiled.next_state, plain.next_state)
    np.testing.assert_array_equal(compiled.reward, plain.reward)


def learning(agent, **more):
    spec = {"env": {"type": "pacman", "maze": "medium"}, "agents": {"Q": agent}, "runs": 10, "episodes": 50}
    return statrl.sweep(statrl.build({**spec, "params": {"alpha": 0.2, "epsilon": 0.05}, **more}), jobs=1)


def test_four_features_win_the_medium_maze_where_a_table_loses():
    def share_won(value):
        results = learning({"type": "q_learning", "value": value}, metrics=["won"], score={"last": 30})
        return results["summary"]["mean"].item()

    assert share_won("table") < 0.2 < 0.8 < share_won("linear")


def test_a_full_table_says_what_to_do():
    with pytest.raises(statrl.RunError, match=r"ran out of room.*raise value\.max_states"):
        learning({"type": "q_learning", "value": {"type": "table", "max_states": 100}})
