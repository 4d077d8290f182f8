* Fit a regression to every synthetic file and combine the results by the release's rule.
*
*     do scripts/pool.do OUTCOME "TERM1 TERM2" [gaussian|binomial] [CLUSTER]
*
* Run it in the release's folder; it replaces the data in memory. Give column names as Stata
* spells them, with _ for a space. Weights, strata and clusters in the design are applied;
* CLUSTER, such as the school column, replaces the design's strata and clusters. People who are
* followed over time are clusters by default.

version 15
args outcome terms family cluster
local text varnames(1) stringcols(_all) bindquotes(strict) encoding("utf-8") clear

* Names from the files pass through ustrtoname(), so that none is ever run as code.
import delimited using "files.csv", `text'
local rule = rule[1]
local k = real(size_ratio[1])
local inflation = real(inflation[1])
if imputed_once[1] == "True" display "Values were imputed only once, so intervals omit that error."
local M = _N
local m = real(imputation[_N])
local r = `M' / `m'
foreach setting in weight survey_strata survey_cluster person {
    local `setting' = cond(`setting'[1] == "", "", ustrtoname(`setting'[1]))
}
local groups
capture unab group_columns : group*
foreach column of local group_columns {
    local groups `groups' `=ustrtoname(`column'[1])'
}
forvalues file = 1/`M' {
    local path`file' = path[`file']
}

tempfile codebook codes all
import delimited using "codebook.csv", `text'
quietly replace column = ustrtoname(column)
quietly save `codebook'

forvalues file = 1/`M' {
    quietly import delimited using "`path`file''", varnames(nonames) stringcols(_all) ///
        bindquotes(strict) encoding("utf-8") clear
    local old
    local new
    foreach column of varlist * {
        local old `old' `column'
        local new `new' `=ustrtoname(`column'[1])'
    }
    rename (`old') (`new')
    quietly drop in 1
    generate int _file = `file'
    if `file' > 1 append using `all'
    quietly save `all', replace
}

* Codes such as -8 become missing. Categories are numbered alike in every file.
local model
local columns `outcome' `terms' `weight'
foreach column in `: list uniq columns' {
    confirm variable `column', exact
    preserve
    quietly use if column == "`column'" using `codebook', clear
    local type = type[1]
    local order = ustrregexra(ustrregexra(date_format[1], "%[bB]", "%m"), "[^Yymd]", "")
    quietly keep if is_missing_code == "1"
    keep value
    rename value `column'
    quietly save `codes', replace emptyok
    restore
    quietly merge m:1 `column' using `codes', keep(master match)
    quietly replace `column' = "" if _merge == 3
    drop _merge
    if "`type'" == "number" quietly generate double _value = real(`column')
    else if "`type'" == "date" {
        local mask = upper("`order'") + "#"
        quietly generate double _value = date(`column' + " 0", "`mask'", 2068) - td(1jan1970)
    }
    else quietly encode `column', generate(_value) label(`column')
    drop `column'
    rename _value `column'
    if `: list column in terms' {
        local model `model' `=cond(inlist("`type'", "number", "date"), "c.", "i.")'`column'
    }
}
local command regress
local y `outcome'
if "`family'" == "binomial" {
    quietly egen _y = group(`outcome')
    quietly replace _y = _y - 1
    assert inlist(_y, 0, 1, .)
    local command logit
    local y _y
}

if "`survey_cluster'" == "" local survey_cluster `person'
if "`cluster'" != "" & "`cluster'" != "`survey_cluster'" {
    local survey_strata
    local survey_cluster `cluster'
}
local survey = "`weight'`survey_strata'`survey_cluster'" != ""
if `survey' {
    * A school's code may be unique only within its district.
    local unit `survey_cluster'
    forvalues depth = 1/`: list posof "`survey_cluster'" in groups' {
        local unit `unit' `: word `depth' of `groups''
    }
    if "`unit'" == "" generate long _unit = _n
    else egen long _unit = group(`: list uniq unit'), missing
    if "`survey_strata'" == "" generate byte _stratum = 1
    else egen long _stratum = group(`survey_strata'), missing
    if "`weight'" == "" generate byte _weight = 1
    else generate double _weight = cond(missing(`weight'), 0, max(`weight', 0))
    quietly svyset _unit [pweight = _weight], strata(_stratum) singleunit(centered)
    generate byte _used = _weight > 0
    markout _used `y' `terms'
}

fvexpand `model'
local model `r(varlist)'
capture matrix drop Q U
local df = .
forvalues file = 1/`M' {
    if `survey' {
        quietly svy, subpop(_used): `command' `y' `model' if _file == `file'
        local free = e(N_sub) - e(rank)
        local factor = (e(N_sub) - 1) / `free'
        local df = min(`df', `free', e(df_r))
    }
    else {
        quietly `command' `y' `model' if _file == `file'
        local factor = 1
        local df = min(`df', e(df_r))
    }
    matrix Q = nullmat(Q) \ e(b)
    matrix U = nullmat(U) \ vecdiag(e(V)) * `factor'
}

* README.md gives the formulas. A missing df stands for a normal interval.
capture mata: mata drop combine()
mata:
real rowvector combine(real colvector q, real colvector u, string scalar rule,
    real scalar m, real scalar k, real scalar df)
{
    most = (st_local("survey_cluster") == "" ? . : df)
    M = rows(q); r = M / m; ubar = k * mean(u); b = variance(q :- q[1])
    if (min(u) == 0) return((., ., ., ., .))
    if (rule == "single") total = mean(u) * strtoreal(st_local("inflation"))
    else if (rule == "simple") total = mean(u) * (k + 1 / M)
    else if (M == 1) total = .
    else if (b == 0) total = ubar
    else if (rule == "partial" | (rule == "nested" & m == 1)) {
        total = ubar + b / M
        df = (M - 1) * (1 + M * ubar / b)^2
    }
    else if (rule == "rubin" | r == 1) {
        total = ubar + (1 + 1 / M) * b
        small = (df < . ? (df + 3) / (df * (df + 1) * ubar / total) : 0)
        df = 1 / ((1 - ubar / total)^2 / (M - 1) + small)
    }
    else {
        nests = rowshape(q, m)'
        a = (1 + 1 / m) * variance(mean(nests)')
        w = mean(diagonal(variance(nests))) / r
        total = ubar + a - w
        df = max((m - 1, total^2 / (a^2 / (m - 1) + w^2 / (m * (r - 1)))))
        if (total <= 0) {
            printf("A variance was not positive, so its conservative form is used.\n")
            total = ubar + a
            df = (m - 1) * (1 + ubar / a)^2
        }
    }
    df = min((df, most))
    margin = sqrt(total) * (df < 1e10 ? invttail(df, 0.025) : invnormal(0.975))
    return((mean(q), sqrt(total), df, mean(q) - margin, mean(q) + margin))
}
Q = st_matrix("Q"); U = st_matrix("U"); pooled = J(cols(Q), 5, .)
settings = strtoreal((st_local("m"), st_local("k"), st_local("df")))
for (j = 1; j <= cols(Q); j++) {
    pooled[j, .] = combine(Q[., j], U[., j], st_local("rule"), settings[1], settings[2], settings[3])
}
st_matrix("pooled", pooled)
end
matrix rownames pooled = `: colnames Q'
matrix colnames pooled = estimate se df low high
matrix list pooled, noheader
