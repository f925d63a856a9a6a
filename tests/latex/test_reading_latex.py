"""A display is read as its author means it, or is refused at the doubtful place."""

import random
import re

import pytest

from proofs import InputError, parse_latex, to_source

LP = "minimize c'x; A*x = b; x >= 0"
SVM = "minimize 1/2 * norm(w)^2; y[i]*(w'x[i] + b) >= 1 for i in 1..n"


def body(text, name="problem", **options):
    problem = parse_latex(text, name, **options)
    return "; ".join([f"{problem.sense} {to_source(problem.objective)}", *map(to_source, problem.constraints)])


def declared(text, **options):
    problem = parse_latex(text, **options)
    return {each.name: to_source(each) for each in (*problem.setting.givens, *problem.variables)}


@pytest.mark.parametrize(
    "text",
    [
        r"\min c^Tx \text{ s.t. } Ax = b, x \ge 0",
        r"Minimise $c^\top x$ subject to $Ax = b$ and $x \geqslant 0$.",
        r"\[ p^\star = \inf \{ c'x : Ax = b,\ x \succeq 0 \} \]",
        r"$$\underset{x}{\operatorname{arg\,min}}\; \langle c, x\rangle \quad s.t. \quad Ax=b \quad x \in \R^n_+$$",
        r"\begin{eqnarray*} (P) & \min & c \cdot x \\[2pt] & \mbox{such that} & Ax = b \\ && x \geq 0 \end{eqnarray*}",
        r"\[\min_x c^{\mathsf T}x \quad\text{s.t.}\left\{\begin{array}{l} Ax = b \\ x \ge 0\end{array}\right.\]",
        r"\[\min_x c^Tx\] subject to the constraints \begin{gather} Ax = b \tag{2} \\ x \ge \vec{0}. \end{gather}",
        r"\begin{mini}|s|{x}{c^Tx}{}{} \addConstraint{Ax}{= b} \addConstraint{x}{\ge 0} \end{mini}",
        "min cᵀx s.t. Ax = b, x ≥ 0",
        "$$\\min_x c^Tx % + 1\n \\text{ s.t. } Ax = \\\\ b \\quad \\text{(supply)} \\\\ x \\ge 0 \\quad (3)$$",
        "```math\n\\min_x c^Tx\n```\n\n**Constraints:**\n\n1. $Ax = b$\n2. $x \\ge 0$\n",
        r"\def\ip#1#2{#1^T#2}\newcommand{\pos}[1][x]{#1 \ge 0}\let\eq== $\min \ip cx \st Ax \eq b, \pos$",
    ],
)
def test_each_layout_gives_the_same_problem(text):
    assert body(text) == LP


@pytest.mark.parametrize(
    "constraint",
    [
        r"y_i(w^Tx_i + b) \ge 1, \quad i = 1, 2, \ldots, n",
        r"y^{(i)} \left[ \langle w, x^{(i)} \rangle + b \right] \ge 1 \;\; (1 \le i \le n)",
        r"\forall i \in [n]: y_i(w \cdot x_i + b) \ge 1",
        r"y_i(w^Tx_i + b) \ge 1 \text{ for all } i \in \{1, ..., n\}",
        r"y_i(w^Tx_i + b) \ge 1 \\ i = 1:n",
    ],
)
def test_each_way_to_write_a_range_gives_the_same_problem(constraint):
    assert body(rf"\min_{{w,b}} \frac12 ||w||^2 \text{{ s.t. }} {constraint}") == SVM


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        (r"\min_x \sum_{i=1}^n x_i \log x_i + \lambda", "minimize sum(x[i]*log(x[i]) for i in 1..n) + lambda"),
        (r"\min_x \frac1n \sum_i [1 - x_i]_+", "minimize 1/n * sum(max(0, 1 - x[i]) for i in 1..n)"),
        (r"\min_x a_1 x_1 + a_2 x_2 + \dots + a_n x_n", "minimize sum(a[i]*x[i] for i in 1..n)"),
        (r"\min_x \sum_{k=1}^n c[k] x[k]", "minimize sum(c[k]*x[k] for k in 1..n)"),
        (r"\min_x \|x - x_0\|_Q^2", "minimize (x - x0)'Q*(x - x0)"),
        (r"\min_x a(x - 1)^2 + e^{x}", "minimize a*(x - 1)^2 + exp(x)"),
        (r"\min_{x \ge 0} 3x_1 + 2x_2", "minimize 3*x[1] + 2*x[2]"),
        (r"\min_x |x| \text{ s.t. } x \le I_{\max}", "minimize abs(x); x <= I_max"),
        (r"$\min_w \sum_{i=1}^n \ell(a_i w)$ where $\ell(z) = z^2$.", "minimize sum((a[i]*w)^2 for i in 1..n)"),
        (r"Let $y = X\beta + \epsilon$. $$\min_\beta \|y - X\beta\|$$", "minimize norm(y - X*beta)"),
        (r"$\min_P \mathrm{tr} P \st P \ge 0$, in the semidefinite sense", "minimize trace(P); P >> 0"),
        (r"$\min_P \mathrm{tr} P \st P \ge 0$, entrywise", "minimize trace(P); P >= 0"),
        (r"$$\min_x c^Tx$$ where $Ax \le b$.", "minimize c'x; A*x <= b"),
        (
            r"\min_{X} \sum_{i \ne j} c_{ij} x_{ij} + \operatorname{tr} X",
            "minimize sum(c[i,j]*X[i,j] for i in 1..n, j in 1..n if i != j) + trace(X)",
        ),
        (
            r"\min_{x,t} t \st \begin{bmatrix} tI & x \\ x^T & t \end{bmatrix} \succeq 0",
            "minimize t; [t*eye(n), x; x', t] >> 0",
        ),
        (r"\min_{a,a^*} a - a^* \st 0 \le a, a^* \le C", "minimize a - astar; 0 <= a <= C; 0 <= astar <= C"),
        (r"\min_x c^Tx \st Ax = b \quad (\nu) \\ x \ge 0 : s", "minimize c'x; nu: A*x = b; s: x >= 0"),
        (r"$\min_x \sum_{t=1}^T (1 + r)^T x_t$ for $r \in \R$", "minimize sum((1 + r)^T*x[t] for t in 1..T)"),
        (r"\min_X \log\det\left(A + X\right)^{-1}", "minimize logdet(inv(A + X))"),
        (r"\min_{X \succ 0} 2\log\det X^{-1} + \log\frac{1}{\det X}", "minimize 2*logdet(inv(X)) + log(1/det(X))"),
        (r"\min_X \mathop{\bf tr} \left(A + X\right)^{-1}", "minimize trace(inv(A + X))"),
        (r"\min_X \mathrm{tr} X^{-1} + (\mathrm{tr} X)^{-1}", "minimize trace(inv(X)) + trace(X)^(-1)"),
        (r"\min_X \mathrm{tr}(X - Y)^T(X - Y)", "minimize trace((X - Y)'(X - Y))"),
        (r"\min_X \lambda_{\max}[A + X] + \lambda_{\max}\{X\}^2", "minimize lambda_max(A + X) + lambda_max(X)^2"),
        (r"\min_x \log(x)^T c + \max(0, c^Tx)^2", "minimize log(x)'c + max(0, c'x)^2"),
        (r"\min_X \langle C, X \rangle_F + \|X\|_{HS}", "minimize trace(C'X) + norm(X, fro)"),
        (r"\min_x \|x\|_{l_1} + \rho(a^Tx - b)", "minimize norm(x, 1) + rho*(a'x - b)"),
        (r"\max_W \mathop{\bf tr} W^{1/2} - tr\,CW", "maximize sum(sqrt(eigenvalues(W))) - trace(C*W)"),
        (r"\min_x a_{tr} x - ln x + \lambda(B - x)", "minimize a_tr*x - log(x) + lambda*(B - x)"),
        (r"\min_\beta \|Y - X\beta\|_W", "minimize sqrt((Y - X*beta)'W*(Y - X*beta))"),
        (r"$\min_X \|X\|_N^2 + \|X\|_r$ for $X \in \R^n$ and $r > 1$", "minimize X'N*X + norm(X, r)"),
        (r"\min_{x_{0:N-1}} \sum_{k=0}^{N-1} x_k", "minimize sum(x[k] for k in 0..N-1)"),
        (r"$\min_L \|L\|_*$ for a low-rank $L$", "minimize norm(L, nuc)"),
        (
            r"\min_x \sum_{t=1}^T x_t \st x_t \ge x_{t-1}, t \ge 2 \\ x_t \le x_{t+1} \quad \forall t < T",
            "minimize sum(x[t] for t in 1..T); x[t] >= x[t-1] for t in 2..T; x[t] <= x[t+1] for t in 1..T-1",
        ),
        (r"\min_x \|x\| \st x_i \ge 0, i \ne 2", "minimize norm(x); x[i] >= 0 for i in 1..n if i != 2"),
        (r"\min_x \sum_{i=1}^k x_i \st x_k \ge 0, k \ge 2", "minimize sum(x[i] for i in 1..k); x[k] >= 0"),
        (r"\min_x \frac1{|\mathcal{S}|} \sum_{i \in \mathcal{S}} x_i", "minimize 1/S * sum(x[i] for i in 1..S)"),
        (r"\min_P c^TP \st P \succeq 0", "minimize c'P; P >= 0"),
    ],
)
def test_an_expression_means_what_it_does_on_the_page(text, meant):
    assert body(text) == meant


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\min_x \|Ax - b\| \st x \le u", ["A in R^(m,n)", "u in R^n"]),
        (r"\min_\beta \sum_{i=1}^n (Y_i - X_i^T\beta - \beta_0)^2", ["X[i] in R^d for i in 1..n", "beta0 in R"]),
        (r"\max_a \sum_{i,j=1}^n a_i a_j x_i \cdot x_j", ["x[i] in R^d for i in 1..n"]),
        (r"\min_x \sum_{t=1}^T (x_t - x_{t-1})^2", ["x[t] in R for t in 0..T"]),
        (r"\min_x \sum_{i \le K} x_i", ["K in R"]),
        (r"\min_x \|a \odot x - y\|", ["a in R^n"]),
        (r"\min_x \sum_{i=1}^p (Ax)_i \st (Bx)_j \le 1, j = 1, \dots, q", ["A in R^(p,n)", "B in R^(q,n)"]),
        (r"\min_x x^TQx + \varepsilon\|x - \hat y\|^2", ["Q in R^(n,n), positive semidefinite", "epsilon > 0"]),
        (r"$\min_x x^TQx$, where $Q$ is not necessarily positive definite.", ["Q in R^(n,n)"]),
        (r"\max_y b^Ty \st \sum_{i=1}^m y_i A_i \preceq C", ["C in R^(n,n), symmetric"]),
        (r"$\min_x x^TPx$, where $P$ is symmetric and positive definite.", ["P in R^(n,n), positive definite"]),
        (r"Let $y \in \{\pm1\}^n$. If $y_i > 0$, solve $\min_a y^Ta$.", ["y[i] in {-1, 1} for i in 1..n"]),
    ],
)
def test_shapes_and_signs_come_from_the_sentence_or_from_use(text, expected):
    assert set(expected) <= set(declared(text).values())


@pytest.mark.parametrize(
    ("text", "place", "mend"),
    [
        (r"\min_X \operatorname{tr}(SX) - \log|X|", "|X|", r"\det"),
        (r"\min_x \|\Sigma^{1/2} x\|", r"\Sigma^{1/2", r"\sqrt"),
        (r"\min_x \sum_i a_i x_i + b_i", "i", "brackets"),
        (r"\min_x \foo{x}", r"\foo", "newcommand"),
        (r"\min_x x \st x \text{ is feasible}", "is", "formula"),
        (r"\min_x f(Ax - b)", "f(Ax - b)", "define"),
        (r"\min_x \mathbb{E}[x]", "E", "sum"),
        (r"\min_x 1/2n x^2", "1/2", r"\frac"),
        (r"\min_x (\Delta x)^2", r"\Delta", "x_{t+1}"),
        (r"\min_x \sum_{i,j} \delta_{ij} x_i", r"\delta_{ij", "Kronecker"),
        (r"$\min_x \|Ax\|$ for $A \in \mathbb{C}^{m \times n}$", "C", "constraints"),
        (r"\min_P \operatorname{tr} P \st P \ge I", r"P \ge I", "entrywise"),
        (r"$$\min_x c^Tx$$ over the simplex", " over the simplex", "write it in the problem"),
        (r"$$\min_x \|x\|$$ where $\|\cdot\|$ is the $\ell_1$ norm.", r"\|x\|", "subscript"),
        (r"For an orthogonal matrix $X$, solve $$\min_X \mathrm{tr} X$$", "X", "write it in the problem"),
        (r"$$\min_x |x|$$ where $|\cdot|$ denotes the number of entries.", r"|\cdot|", "Write out"),
        (r"$$\min_x cx$$ for $c > 0$, provided that stock lasts.", ", provided that stock lasts.", "write it in"),
        (r"\min_x \log 2x", r"\log 2", "brackets"),
        (r"\min_x c^Tx \st Ax \le b \; Cx \le d", r"Ax \le b \; Cx", "comma"),
        (r"\min \|y - X\beta\|", r"\|y - X\beta\|", "--variables"),
        (r"\max 3x + 2y \st x + y \le 4", "2y", "--variables"),
        (r"\min_w \|w\| \st w^Tx_i \ge \xi_i, \xi_i \ge 0", r"\xi_i \ge 0", "--variables"),
        (r"\max_x cx \st Ax \le b", "Ax", "--given"),
        (r"\min_{w,b} \|Xw + b - y\|", "b", "--given"),
        (r"\min_w \sum_{i=1}^m (y^i - w)^2", "y^i", "member"),
        (r"\min_x \|x\| \st x_i \ge 1, i \in S", r"i \in S", "range"),
        (r"\min_x c^Tx \st x \in \{0,1\}^n", r"x \in \{0,1\}^n", "Relax"),
        (r"\min_x \sum_{i=1,3,\dots,n} x_i", "1,3,", "Write"),
        (r"$$\min_x c^Tx.$$ We require $x \le u$.", r"x \le u", "write it in the problem"),
        (r"$$\min_x c^Tx$$ where $x$ lies in the simplex.", "x", "write it in the problem"),
        (r"\min_X \tr(X)^{-1}", r"\tr(X)^{-1", r"(\operatorname{tr}(M))^{-1}"),
        (r"\min_X \tr(A + X)^{-1} B", r"\tr(A + X)^{-1", r"\operatorname{tr}(M^{-1})"),
        (r"\min_X \tr(A + X)^2", r"\tr(A + X)^2", "second"),
        (r"\min_X \log\det(A + X)^{1/2}", r"\log\det(A + X)^{1/2", "second"),
        (r"\min_X \lambda_{\max}(A + X)^{-1}", r"\lambda_{\max}(A + X)^{-1", "second"),
        (r"\min_x \log(1 + x)^2", r"\log(1 + x)^2", r"\log(u^{p})"),
        (r"\min_x \exp(x - 1)^2", r"\exp(x - 1)^2", "second"),
        (r"\min_X \tr X \st \tr(A + B)X = 1", r"\tr(A + B)", "brackets"),
        (r"\min_x \lambda_1(A + xB)", r"\lambda_1(A + xB)", "define"),
        (r"\min_x \rho(A + xB)", r"\rho(A + xB)", "define"),
        (r"\min_X \|P_\Omega(X - M)\|_F", r"P_\Omega(X - M)", "define"),
        (r"\min_x \bar\lambda(A - xB)", r"\bar\lambda(A - xB)", "define"),
        (r"\min_x \lambda_{\max}^2(A - xB)", r"\lambda_{\max}^2", r"\cdot"),
        (r"\min_X \lambda_{\max} X", r"\lambda_{\max", r"\cdot"),
        (r"\min_x x^HQx", "x^H", r"\top"),
        (r"\min_x \|x\|_{TV}", "_{TV", "Write it out"),
        (r"\min_X \|X\|_{S_1}", "_{S_1", "nuclear"),
        (r"\min_X C \cdot X \st X \succeq 0", r"X \succeq 0", "--given"),
        (r"\min_X \|X\|_* \st \mathcal{A}X = b", "A}X = b", "--given"),
        (r"\def\a{\a\a} $\min_x \a$", r"\a", "itself"),
        (r"\def\a#1{\a{#1#1}} $\min_x \a x$", r"\a", "itself"),
    ],
)
def test_doubt_is_an_error_that_points_and_says_how_to_settle_it(text, place, mend):
    with pytest.raises(InputError) as refused:
        parse_latex(text)
    assert (refused.value.span.text, mend in refused.value.mend) == (place, True)


@pytest.mark.parametrize(
    ("text", "assumed"),
    [
        (r"For $W \in \mathbb{S}^n$, $$\max_x x^TWx \st x_i^2 = 1, i \in [n]$$", []),
        (r"For $B \in \mathbb{S}^n$, $$\min_p g^Tp + p^TBp \st \|p\|_2 \le 1$$", []),
        (r"\min_x x^TWx \st x^Tx = 1", ["W in R^(n,n), symmetric"]),
        (r"\max_x x^TWx \st Ax \le b", ["W in R^(n,n), symmetric"]),
        (r"\min_x t\|x\|^2 \st \|x - a\| \ge 1", []),
        (r"\min_x \|x\|^2 - t\|x\|_1", []),
        (r"\min_{x,u} a\|x\|^2 + x^TSu + b\|u\|^2", []),
        (r"\min_{x,y} x^2 + y^2 - xy + t|x|", ["t >= 0"]),
        (r"For $c < 0$, $$\min_x t\|x\|_1 - c\|x\|^2$$", ["t >= 0"]),
        (r"\max_x c^Tx - t x^TQx", ["t > 0", "Q in R^(n,n), positive semidefinite"]),
        (r"\max_x c^Tx \st x^TQx \le 1", ["Q in R^(n,n), positive semidefinite"]),
        (r"For $Q \in \mathbb{S}^n$, $$\min_x x^TQx \st Ax = b$$", ["Q in R^(n,n), positive semidefinite"]),
    ],
)
def test_a_sign_is_assumed_only_where_that_makes_the_problem_convex(text, assumed):
    assert list(map(to_source, parse_latex(text).reading.assumed)) == assumed


def test_options_settle_the_unknowns_and_correct_a_declaration():
    found = declared(r"\min \|Xw + b - y\|", variables="w, b", given=["b in R", "y in R^N"])
    assert found == {"w": "w in R^n", "b": "b in R", "X": "X in R^(N,n)", "y": "y in R^N"}


def test_the_reading_lists_what_was_inferred_assumed_and_left_unused():
    reading = parse_latex(r"For $a \in \R^n$, $$\min_x \|x - a\|^2 + t\|x\|_1.$$ If $t > 9$, it is 0.").reading
    listed = [list(map(to_source, each)) for each in (reading.shapes, reading.assumed)]
    assert (listed, reading.unused) == ([["x in R^n", "t in R"], ["t >= 0"]], ("t > 9",))


def test_a_problem_is_picked_by_its_label_or_its_number():
    paper = "\\[\\min_x x^2 \\label{a}\\]\n\nLet $m = \\max_i a_i$.\n\\[\\max_y -y^2\\]\n% \\[\\min_z z\\]"
    assert [body(paper, pick=pick) for pick in ("a", 2)] == ["minimize x^2", "maximize -y^2"]
    with pytest.raises(InputError, match=r"(?s)2 problems.*#a .*#2 "):
        parse_latex(paper)


def test_code_and_percentages_in_markdown_are_no_part_of_the_problem():
    note = "```python\n'$\\min_y y$'\n```\nIn 5% of runs $\\lambda > 0$ and\n$$\\min_x \\lambda x$$"
    assert to_source(parse_latex(note, "note.md").setting.givens[0]) == "lambda > 0"


def test_a_document_past_the_limit_is_refused():
    with pytest.raises(InputError, match="5,000,000 characters"):
        parse_latex("a" * 5_000_001)


def test_a_damaged_display_is_read_or_refused_and_nothing_else():
    whole = r"For $C>0$, \[\min_{w,\xi} \frac12\|w\|^2 + C\sum_{i=1}^n \xi_i \st w^Tx_i \ge 1-\xi_i, i \in [n].\]"
    tokens, draws, outcomes = re.findall(r"\\[a-z]+|\\?.", whole), random.Random(0), set()
    for _ in range(150):
        damaged = list(tokens)
        damaged[draws.randrange(len(tokens))] = draws.choice(["", *tokens])
        try:
            outcomes.add(parse_latex("".join(damaged)).sense)
        except InputError:
            outcomes.add("refused")
    assert outcomes == {"minimize", "refused"}


@pytest.mark.parametrize(
    "objective",
    [
        *(r"\|X\|_N", r"\|X\|_Q^2", r"\|X\|_p", r"\|X\|", r"\|x\|_*", r"\|x\|_{tv}", r"\|x\|_{Lip}"),
        *(r"\|x\|_{(k)}", r"\|x\|_w", r"\sum_{i=1}^n x_i + \|x\|_n", r"\sum_{i=1}^N x_i + \|x\|_N^2"),
    ],
)
def test_a_norm_that_could_be_another_is_refused(objective):
    with pytest.raises(InputError, match=r"could be .* norm|no one norm"):
        parse_latex(rf"\min {objective}")


@pytest.mark.parametrize(("condition", "cause"), [("n > i", "condition on an index"), (r"i \ge 0", "starts at 1")])
def test_a_condition_on_an_index_is_never_an_assumption(condition, cause):
    with pytest.raises(InputError, match=cause):
        parse_latex(rf"\min_x \sum_{{i=1}}^n x_i \st x_i \ge 0, {condition}")


@pytest.mark.parametrize(
    ("objective", "cause"),
    [
        (r"\|h \ast x - y\|", "convolution"),
        (r"\sum_{i=1}^k x_{[i]}", "sorting"),
        (r"\sum_{i=1}^k x_{(i)}", "sorting"),
        (r"\|Ax - b\| + \|x_S\|_1", "is `x_S` one"),
    ],
)
def test_what_only_looks_like_a_product_an_entry_or_data_is_refused(objective, cause):
    with pytest.raises(InputError, match=cause):
        parse_latex(rf"\min_x {objective}")
