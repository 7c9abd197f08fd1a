/* The types of MTGP32, with the members and layouts of NVIDIA's. */
#ifndef CURAND_MTGP32_H
#define CURAND_MTGP32_H

#define MTGPDC_MEXP 11213
#define MTGPDC_N 351
#define MTGPDC_FLOOR_2P 256
#define MTGPDC_CEIL_2P 512
#define MTGPDC_PARAM_TABLE mtgp32dc_params_fast_11213
#define MTGP32_STATE_SIZE 1024
#define MTGP32_STATE_MASK 1023
#define CURAND_NUM_MTGP32_PARAMS 200

typedef struct mtgp32_params_fast {
    int mexp, pos, sh1, sh2;
    unsigned tbl[16], tmp_tbl[16], flt_tmp_tbl[16], mask;
    unsigned char poly_sha1[21];
} mtgp32_params_fast_t;

typedef struct mtgp32_kernel_params {
    unsigned pos_tbl[CURAND_NUM_MTGP32_PARAMS];
    unsigned param_tbl[CURAND_NUM_MTGP32_PARAMS][16];
    unsigned temper_tbl[CURAND_NUM_MTGP32_PARAMS][16];
    unsigned single_temper_tbl[CURAND_NUM_MTGP32_PARAMS][16];
    unsigned sh1_tbl[CURAND_NUM_MTGP32_PARAMS], sh2_tbl[CURAND_NUM_MTGP32_PARAMS];
    unsigned mask[1];
} mtgp32_kernel_params_t;

typedef struct curandStateMtgp32 {
    unsigned s[MTGP32_STATE_SIZE]; /* A ring, whose oldest live word is at `offset`. */
    int offset, pIdx;              /* The second says which of the sets in `k` it uses. */
    mtgp32_kernel_params_t *k;
} curandStateMtgp32_t;

#endif
