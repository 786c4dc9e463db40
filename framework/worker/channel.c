#include "worker/channel.h"

#include "base/borrowed.h"
#include "base/memory.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    MIN_READ = 1 << 16
};

bool gt_channel_send(const gt_channel *channel, gt_reader message) {
    uint64_t size = message.left;
    for (size_t sent = 0; sent < sizeof size + size;) {
        size_t of_head = MIN(sent, sizeof size);
        size_t of_body = sent - of_head;
        struct iovec parts[] = {
            {.iov_base = (char *)&size + of_head, .iov_len = sizeof size - of_head},
            {.iov_base = gt_borrowed(message.next + of_body), .iov_len = size - of_body}};
        struct msghdr header = {.msg_iov = parts, .msg_iovlen = G_N_ELEMENTS(parts)};
        ssize_t count = sendmsg(channel->socket, &header, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR)
            return false;
        sent += (size_t)MAX(count, 0);
    }
    return true;
}

bool gt_channel_receive(gt_channel *channel, GError **error) {
    if (channel->begin > 0) {
        channel->end -= channel->begin;
        memmove(channel->buffer, channel->buffer + channel->begin, channel->end);
        channel->begin = 0;
    }
    if (channel->capacity - channel->end < MIN_READ) {
        size_t capacity = 2 * (channel->capacity + MIN_READ);
        unsigned char *grown = gt_reallocate(channel->buffer, capacity, 1, error);
        if (!grown)
            return false;
        channel->buffer = grown;
        channel->capacity = capacity;
    }
    ssize_t count =
        read(channel->socket, channel->buffer + channel->end, channel->capacity - channel->end);
    channel->closed = count == 0 || (count < 0 && errno != EINTR);
    channel->end += (size_t)MAX(count, 0);
    return true;
}

bool gt_channel_take(gt_channel *channel, gt_reader *message) {
    if (channel->begin == channel->end)
        return false;
    gt_reader unread = {.next = channel->buffer + channel->begin,
                        .left = channel->end - channel->begin};
    size_t size = gt_read_count(&unread);
    *message = (gt_reader){.next = gt_read_array(&unread, size, 1), .left = size};
    if (!unread.failed)
        channel->begin = channel->end - unread.left;
    return !unread.failed;
}

void gt_channel_close(gt_channel *channel) {
    close(channel->socket);
    g_free(channel->buffer);
    *channel = (gt_channel){.socket = -1};
}
