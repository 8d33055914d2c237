// Preloaded into the jailed adbd, to contain it and to give it a phone's limits.
#define _GNU_SOURCE
#include <errno.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PHONE_SOCKET_BUFFER = 262144, PHONE_COMPANION_PORT = 8766 };

// adbd also listens on vsock, which reaches past every namespace.
int socket(int domain, int type, int protocol) {
    if (domain == AF_VSOCK) {
        errno = EAFNOSUPPORT;
        return -1;
    }
    return (int)syscall(SYS_socket, domain, type, protocol);
}

// With a computer's larger buffers, a write that a phone takes in several parts would go through in one.
int setsockopt(int fd, int level, int name, const void *value, socklen_t length) {
    const int cap = PHONE_SOCKET_BUFFER;
    if (level == SOL_SOCKET && name == SO_SNDBUF && *(const int *)value > cap) {
        value = &cap;
    }
    return (int)syscall(SYS_setsockopt, fd, level, name, value, length);
}

// Several jails share one loopback, so each one's companion listens on a port of its own.
int connect(int fd, __CONST_SOCKADDR_ARG address, socklen_t length) {
    struct sockaddr_in moved;
    if (address.__sockaddr__->sa_family == AF_INET && ntohs(address.__sockaddr_in__->sin_port) == PHONE_COMPANION_PORT) {
        moved = *address.__sockaddr_in__;
        moved.sin_port = htons((uint16_t)atoi(getenv("COMPANION_PORT")));
        address.__sockaddr_in__ = &moved;
    }
    return (int)syscall(SYS_connect, fd, address.__sockaddr__, length);
}
