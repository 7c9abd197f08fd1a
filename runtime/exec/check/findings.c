#include "runtime/exec/check/findings.h"

#include "runtime/exec/check/wording.h"
#include "runtime/exec/runner.h"

/* The same fault at the same lines is one finding. */
struct identity {
    Kiln__Code code;
    uint32_t variable;
    uint64_t lines[2];
};

struct findings {
    _Atomic size_t count; /* Raised last, since the runner may be taken out at any time. */
    struct identity identities[KILN_MAX_FINDINGS];
    struct finding list[KILN_MAX_FINDINGS];
};

struct findings *findings_new(void)
{
    struct findings *findings = malloc(sizeof *findings);
    if (findings)
        findings->count = 0;
    return findings;
}

static uint64_t line_of(uint32_t site)
{
    const Kiln__Site *place = variant_site(checker->job->variant, site);
    return place ? (uint64_t)place->file << 32 | place->line : 0;
}

static struct identity identity_of(const struct finding *finding)
{
    uint64_t line = line_of(finding->site);
    /* One read of undefined memory is one fault, however many uses the value has. */
    uint64_t other = finding->code == KILN__CODE__RACE ? line_of(finding->other_site) : 0;
    return (struct identity){ finding->code,
                              finding->place.variable,
                              { MAX(line, other), MIN(line, other) } };
}

struct finding *findings_add(struct finding finding)
{
    struct findings *findings = checker->findings;
    struct identity identity = identity_of(&finding);
    size_t index = 0, known = findings->count;
    while (index < known && memcmp(&findings->identities[index], &identity, sizeof identity) != 0)
        index++;
    if (index < known)
        findings->list[index].count++;
    if (index < known || known == KILN_MAX_FINDINGS)
        return NULL;

    finding.where = whereabouts_of(this_runner->unit, finding.site);
    finding.count = 1;
    findings->list[index] = finding;
    findings->identities[index] = identity;
    findings->count++;
    return &findings->list[index];
}

void findings_add_undefined(uint64_t origin, uint32_t use, uint32_t site)
{
    findings_add((struct finding){
        KILN__CODE__UNINITIALIZED,
        .site = kiln_origin_at(origin, site) >> KILN_ORIGIN_SITE_SHIFT,
        .other_site = site,
        .place = { .variable = origin_variable(origin),
                   .offset = origin % (1 << KILN_ORIGIN_VARIABLE_SHIFT) },
        .use = use,
    });
}

/* A read that runs ahead of its write finds nothing there, and an undefined address leads
 * anywhere. To report that too would only point away from the cause. */
static bool follows_from(const struct finding *finding, const struct finding *cause)
{
    uint64_t line = line_of(finding->site);
    if (finding->code == KILN__CODE__UNINITIALIZED && cause->code == KILN__CODE__RACE)
        return finding->place.variable == cause->place.variable &&
               (line == line_of(cause->site) || line == line_of(cause->other_site));
    return finding->code == KILN__CODE__OUT_OF_BOUNDS && cause->code == KILN__CODE__UNINITIALIZED &&
           cause->use == KILN_USE_ADDRESS && finding->site == cause->other_site;
}

void findings_report(void)
{
    struct findings *findings = checker->findings;
    size_t count = findings->count;
    for (size_t i = 0; i < count; i++) {
        size_t cause = 0;
        while (cause < count && !follows_from(&findings->list[i], &findings->list[cause]))
            cause++;
        if (cause == count)
            wording_send(&findings->list[i]);
    }
}
