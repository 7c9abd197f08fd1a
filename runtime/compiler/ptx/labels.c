/* Labels and branches. */
#include "runtime/compiler/ptx/ptx.h"

struct label {
    LLVMBasicBlockRef block;
    bool is_defined;
};

static LLVMBasicBlockRef new_block(struct ptx *ptx)
{
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInsertBlock(ptx->builder));
    return LLVMAppendBasicBlockInContext(ptx->context, function, "");
}

void ptx_begin_block(struct ptx *ptx)
{
    LLVMPositionBuilderAtEnd(ptx->builder, new_block(ptx));
}

static struct label *label_at(struct ptx *ptx, const char *name, unsigned depth)
{
    struct ptx_scope *scope = ptx->scopes->pdata[depth];
    struct label *label = g_hash_table_lookup(scope->labels, name);
    if (!label) {
        label = g_memdup2(&(struct label){ new_block(ptx) }, sizeof *label);
        g_hash_table_insert(scope->labels, g_strdup(name), label);
    }
    return label;
}

void ptx_build_label(struct ptx *ptx, const char *name)
{
    struct label *label = label_at(ptx, name, ptx->scopes->len - 1);
    if (label->is_defined)
        return ptx_fail(ptx, "two PTX labels '%s'", name);
    label->is_defined = true;
    ptx->stretch++;
    LLVMBuildBr(ptx->builder, label->block);
    LLVMMoveBasicBlockAfter(label->block, LLVMGetInsertBlock(ptx->builder));
    LLVMPositionBuilderAtEnd(ptx->builder, label->block);
}

LLVMBasicBlockRef ptx_label_block(struct ptx *ptx, const char *name)
{
    return label_at(ptx, name, ptx->scopes->len - 1)->block;
}

void ptx_build_branch(struct ptx *ptx, const char *name)
{
    LLVMBuildBr(ptx->builder, ptx_label_block(ptx, name));
    ptx_begin_block(ptx);
}

/* A label that the braces did not define stands for that of the next outer ones. */
static void close_label(struct ptx *ptx, const char *name, LLVMBasicBlockRef block, unsigned depth)
{
    if (depth == (ptx->is_file ? 1 : 0))
        return ptx_fail(ptx, "a branch to '%s', which is no label of this %s", name,
                        ptx->is_file ? "function" : "asm statement");
    LLVMReplaceAllUsesWith(LLVMBasicBlockAsValue(block),
                           LLVMBasicBlockAsValue(label_at(ptx, name, depth - 1)->block));
    LLVMDeleteBasicBlock(block);
}

void ptx_close_labels(struct ptx *ptx, unsigned outermost)
{
    for (unsigned depth = ptx->scopes->len; depth-- > outermost;) {
        GHashTableIter labels;
        g_hash_table_iter_init(&labels, ((struct ptx_scope *)ptx->scopes->pdata[depth])->labels);
        for (void *name, *value; g_hash_table_iter_next(&labels, &name, &value);) {
            const struct label *label = value;
            if (!label->is_defined)
                close_label(ptx, name, label->block, depth);
            g_hash_table_iter_remove(&labels);
        }
    }
}
