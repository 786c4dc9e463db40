#include "report/text/citations.h"

#include "report/content/citations.h"

static void append_part(GString *text, const char *before, const char *part, const char *after) {
    if (part)
        g_string_append_printf(text, "%s%s%s", before, part, after);
}

/* BibTeX's "A and B and C" as "A, B and C". */
static void append_authors(GString *text, const char *authors) {
    g_auto(GStrv) names = g_strsplit(authors, " and ", -1);
    for (char **name = names; *name; name++)
        append_part(text, name == names ? "" : name[1] ? ", " : " and ", *name, "");
}

static char *format_work(const gridtune_citation *work) {
    GString *text = g_string_new(NULL);
    if (work->authors)
        append_authors(text, work->authors);
    append_part(text, text->len ? " (" : "(", work->year, ")");
    append_part(text, text->len ? ". " : "", work->title, "");
    append_part(text, ". ", work->journal, "");
    append_part(text, " ", work->volume, "");
    append_part(text, ", ", work->pages, "");
    append_part(text, ". ", work->publisher, "");
    g_string_append_c(text, '.');
    g_string_replace(text, "--", "-", 0);
    append_part(text, " doi:", work->doi, "");
    append_part(text, " ", work->url, "");
    return g_string_free(text, FALSE);
}

void gt_report_citations(gt_document *document, const gt_plugin_info *const *infos,
                         size_t n_infos) {
    g_autoptr(GHashTable) titles = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i <= n_infos; i++) {
        const gridtune_plugin *table = gt_cited_plugin(infos, i);
        size_t n_cited = g_hash_table_size(titles);
        gt_document_heading(document, "To cite %s", table->name);
        if (table->about) {
            g_autofree char *about = g_strdelimit(g_strdup(table->about), "\n", ' ');
            gt_document_paragraph(document, "%s", about);
        }
        if (gt_citation_count(table) == 0)
            gt_document_paragraph(document, "%s needs no citation.", table->name);
        for (size_t j = 0; j < gt_citation_count(table); j++) {
            const gridtune_citation *work = &table->citations[j];
            if (!g_hash_table_add(titles, g_strdup(work->title)))
                continue;
            g_autofree char *text = format_work(work);
            gt_document_paragraph(document, "%s%s%s%s", work->role ? "For the " : "",
                                  work->role ? work->role : "", work->role ? ": " : "", text);
        }
        if (g_hash_table_size(titles) - n_cited < gt_citation_count(table))
            gt_document_paragraph(document, "%s cited above.",
                                  g_hash_table_size(titles) > n_cited ? "Its other works are"
                                                                      : "Its works are");
    }
}
