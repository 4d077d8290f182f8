"""A simulated state file, for trying the product and for its tests and benchmarks.

No real student is involved. The file has what makes real ones hard: schools of very uneven size
that teach different grades, segregation, rare groups, a school-level column, skip patterns, a
level cut from a score by grade, a score ceiling, skewed counts and values missing at random.
"""

import numpy as np
import pandas as pd
from scipy.special import expit

STUDENTS_PER_SCHOOL = 70
SCHOOLS_PER_DISTRICT = 7
GRADE_SPANS = np.array([(3, 5), (6, 8), (3, 8)])
SPAN_SHARES = (0.58, 0.32, 0.10)
POINTS_PER_GRADE = 20
# Name: statewide share, pull towards poorer places, score gap in standard deviations.
RACES = {
    "White": (0.50, -0.4, 0.0),
    "Hispanic": (0.25, 0.3, -0.15),
    "Black": (0.14, 0.4, -0.25),
    "Asian": (0.055, -0.2, 0.3),
    "Multiracial": (0.04, 0.0, 0.0),
    "Native American": (0.012, 0.3, -0.2),
    "Pacific Islander": (0.003, 0.0, -0.1),
}
# Name: share of special education, score gap.
DISABILITIES = {
    "Specific learning": (0.40, -0.7),
    "Speech or language": (0.24, -0.2),
    "Other health": (0.17, -0.5),
    "Autism": (0.13, -0.45),
    "Intellectual": (0.06, -1.3),
}
LEVELS = np.array(["Beginning", "Developing", "Proficient", "Distinguished"])
LEVEL_CUTS_IN_GRADE_3 = (365, 400, 445)


def simulate_state_file(students: int, seed: int, *, complete: bool = False) -> pd.DataFrame:
    """One row per student. With `complete`, the same students before values go missing."""
    rng = np.random.default_rng(seed)
    state = _State(students, rng)
    frame = pd.DataFrame(state.enrolment() | state.background() | state.outcomes())
    return frame if complete else _lose_values(frame, rng)


class _State:
    def __init__(self, students: int, rng: np.random.Generator) -> None:
        self.rng = rng
        self.students = students
        self.schools = max(3, students // STUDENTS_PER_SCHOOL)
        self.districts = max(2, self.schools // SCHOOLS_PER_DISTRICT)
        self.district = rng.choice(
            self.districts, self.schools, p=rng.dirichlet(np.full(self.districts, 1.2))
        )
        self.district.sort()
        size = rng.lognormal(0, 0.55, self.schools)
        size[rng.random(self.schools) < 0.06] *= 0.06
        self.school = np.repeat(
            np.arange(self.schools), rng.multinomial(students, size / size.sum())
        )
        self.poverty = self.place_effect(0.75, 0.65)
        span = GRADE_SPANS[rng.choice(len(GRADE_SPANS), self.schools, p=SPAN_SHARES)][self.school]
        self.grade = rng.integers(span[:, 0], span[:, 1] + 1)

    def place_effect(self, district_sd: float, school_sd: float) -> np.ndarray:
        of_district = self.rng.normal(0, district_sd, self.districts)[self.district]
        return self.rng.normal(of_district, school_sd)[self.school]

    def chance(self, log_odds: np.ndarray) -> np.ndarray:
        return self.rng.logistic(size=self.students) < log_odds

    def enrolment(self) -> dict[str, object]:
        numbers = self.rng.choice(10**8, self.students, replace=False)
        return {
            "student_id": [f"{number:09d}" for number in numbers],
            "district": [f"{code:03d}" for code in self.district[self.school] + 1],
            "school": [f"{code:05d}" for code in self.school + 1],
            "title_i": _yes_no(self.poverty + self.place_effect(0, 0.5) > 0.2),
            "grade": self.grade,
        }

    def background(self) -> dict[str, object]:
        rng = self.rng
        share, pull, race_gap = np.array(list(RACES.values())).T
        appeal = np.column_stack([self.place_effect(0.6, 0.55) for _ in RACES])
        appeal += np.log(share) + np.outer(self.poverty, pull)
        race = (appeal + rng.gumbel(size=appeal.shape)).argmax(axis=1)
        self.boy = rng.random(self.students) < 0.51
        self.poor = self.chance(self.poverty - 0.4 + 0.8 * np.isin(race, (1, 2, 5)))
        learner = self.chance(-3.9 + 2.6 * np.isin(race, (1, 3)) + 0.5 * self.poor)
        special = self.chance(-2.3 + 0.6 * self.boy + 0.3 * self.poor + self.place_effect(0.1, 0.2))
        disability_share, disability_gap = np.array(list(DISABILITIES.values())).T
        disability = rng.choice(len(DISABILITIES), self.students, p=disability_share)
        self.homeless = self.chance(-5.5 + 2.2 * self.poor + self.place_effect(0.4, 0.3))
        self.ability = (
            race_gap[race]
            + special * disability_gap[disability]
            - self.poor * (0.35 + self.place_effect(0, 0.12))
            - 0.4 * learner
            - 0.1 * self.poverty
            + self.place_effect(0.15, 0.2)
            + rng.normal(0.35, 0.7, self.students)
        )
        return {
            "gender": np.where(self.boy, "Male", "Female"),
            "race": np.array(list(RACES))[race],
            "low_income": _yes_no(self.poor),
            "english_learner": _yes_no(learner),
            "special_education": _yes_no(special),
            "disability": np.where(special, np.array(list(DISABILITIES))[disability], None),  # type: ignore[call-overload]
            "gifted": _yes_no(self.chance(-3.8 + 2 * self.ability + self.place_effect(0.5, 0.3))),
            "homeless": _yes_no(self.homeless),
        }

    def outcomes(self) -> dict[str, object]:
        rng = self.rng
        absence = rng.normal(-3.1 - 0.25 * self.ability + 0.6 * self.homeless, 0.75)
        trouble = np.exp(-2.9 + 0.9 * self.boy + 0.6 * self.poor + self.place_effect(0.3, 0.4))
        math = self.score(0.05, 0.4)
        in_grade_3_terms = math - POINTS_PER_GRADE * (self.grade - 3)
        return {
            "attendance_rate": np.round(1 - expit(absence + self.place_effect(0.1, 0.15)), 3),
            "suspensions": rng.negative_binomial(0.5, 0.5 / (0.5 + trouble)),
            "math_score": math,
            "reading_score": self.score(-0.18, 0.45),
            "science_score": self.score(0.04, 0.55),
            "math_level": LEVELS[np.digitize(in_grade_3_terms, LEVEL_CUTS_IN_GRADE_3)],
        }

    def score(self, boys_gap: float, noise: float) -> np.ndarray:
        mean = self.ability + boys_gap * (self.boy - 0.5) + self.place_effect(0.04, 0.1)
        points = 400 + POINTS_PER_GRADE * (self.grade - 3) + 45 * self.rng.normal(mean, noise)
        return np.clip(points.round(), 280, 600).astype(int)


def _yes_no(truth: np.ndarray) -> np.ndarray:
    return np.where(truth, "Yes", "No")


def _lose_values(frame: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    def lose(name: str, rate: float | pd.Series) -> None:
        frame[name] = frame[name].convert_dtypes().mask(rng.random(len(frame)) < rate)

    absent = rng.random(len(frame)) < np.where(frame["homeless"] == "Yes", 0.06, 0.012)
    often_untested = 1 + 1.5 * (frame["special_education"] == "Yes")
    for name, rate in (("math_score", 0.02), ("reading_score", 0.025), ("science_score", 0.06)):
        lose(name, rate * often_untested + absent)
    for name, rate in (("race", 0.012), ("low_income", 0.025), ("attendance_rate", 0.03)):
        lose(name, rate)
    frame["math_level"] = frame["math_level"].mask(frame["math_score"].isna())
    return frame
