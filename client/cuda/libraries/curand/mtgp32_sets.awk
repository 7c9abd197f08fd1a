# Writes curand_mtgp32dc_p_11213.h from the first 200 sets in a listing of MTGP's dynamic creator.
# The listing's notices are kept.
/^#/ && !begun { begun = 1; print "#pragma once\n#include <curand_mtgp32.h>" }
!begun { print }
/\/\* No\.0 / {
    listing = 1
    print "static const int mtgpdc_params_11213_num __attribute__((unused)) = 200;"
    print "static mtgp32_params_fast_t mtgp32dc_params_fast_11213[] __attribute__((unused)) = { {"
}
listing {
    gsub(/UINT32_C| /, "")
    print
    if (/^\},?$/ && ++sets == 200) { print "};"; exit }
}
END { exit sets != 200 }
