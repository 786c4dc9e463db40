#ifndef GT_BASE_CGROUP_H
#define GT_BASE_CGROUP_H

/* The least number that starts a file of this process's cgroup or of one above it; infinity if
 * there is none. `old_file` is the file's name under version 1, in the tree of `controller`. */
double gt_cgroup_limit(const char *controller, const char *file, const char *old_file);

#endif
