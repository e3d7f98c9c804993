/* Steps in which a team exchanges messages. None relies on buffering. */
#pragma once

#include "data.h"

enum { most_messages = 8, longest_message = 524288 };
enum Mode { standard, synchronous, buffered, ready, modes };
enum Form { blocking, nonblocking, persistent, forms };

typedef struct {
  int from, to, tag, key;
  /* With one wildcard the match is still certain: tags differ, and a sender keeps its order. */
  int asked_source, asked_tag;
  enum Mode mode;
  enum Form send_form, receive_form;
  Layout sent, received;
} Message;

/* What a rank has begun in this step. */
static struct {
  MPI_Request requests[2 * most_messages];
  Data data[2 * most_messages];
  int request_count, data_count;
} begun;

static MPI_Request* new_request(void) {
  return &begun.requests[begun.request_count++];
}

static Data new_data(Layout layout) {
  return begun.data[begun.data_count++] = make_data(layout, 1);
}

static Message draw_message(Team team, int may_be_ready) {
  static int serial;
  Message message = {.tag = ++serial % 30000};
  message.from = draw(team.size);
  message.to = draw(team.size);
  message.key = draw(1 << 30);
  const int wildcard = draw(3);
  message.asked_source = wildcard == 1 ? MPI_ANY_SOURCE : message.from;
  message.asked_tag = wildcard == 2 ? MPI_ANY_TAG : message.tag;
  message.mode = draw(may_be_ready ? modes : ready);
  message.send_form = draw(forms);
  message.receive_form = draw(forms);
  message.sent = draw_layout(draw_length(longest_message));
  message.received = draw_layout(message.sent.length);
  return message;
}

static void send_message(Team team, Message message) {
  const Data data = new_data(message.sent);
  fill(data, 0, message.key);
#define SEND(standard_call, synchronous_call, buffered_call, ready_call, ...) \
  (message.mode == standard      ? standard_call(__VA_ARGS__)                 \
   : message.mode == synchronous ? synchronous_call(__VA_ARGS__)              \
   : message.mode == buffered    ? buffered_call(__VA_ARGS__)                 \
                                 : ready_call(__VA_ARGS__))
#define ARGUMENTS BUFFER(data), message.to, message.tag, team.comm
  if (message.send_form == persistent) {
    MPI_Request* request = new_request();
    SEND(MPI_Send_init, MPI_Ssend_init, MPI_Bsend_init, MPI_Rsend_init, ARGUMENTS, request);
    MPI_Start(request);
  } else if (message.send_form == nonblocking || message.to == team.rank) {
    SEND(MPI_Isend, MPI_Issend, MPI_Ibsend, MPI_Irsend, ARGUMENTS, new_request());
  } else {
    SEND(MPI_Send, MPI_Ssend, MPI_Bsend, MPI_Rsend, ARGUMENTS);
  }
#undef ARGUMENTS
#undef SEND
}

static void post_receive(Team team, Message message) {
  const Data data = new_data(message.received);
  MPI_Request* request = new_request();
  expect(data, 0, message.key);
  if (message.receive_form == persistent) {
    MPI_Recv_init(BUFFER(data), message.asked_source, message.asked_tag, team.comm, request);
    MPI_Start(request);
  } else {
    MPI_Irecv(BUFFER(data), message.asked_source, message.asked_tag, team.comm, request);
  }
}

static void check_status(const MPI_Status* status, Message message) {
  int length = -1;
  MPI_Get_count(status, MPI_UNSIGNED_CHAR, &length);
  CHECK(status->MPI_SOURCE == message.from && status->MPI_TAG == message.tag);
  CHECK(length == message.sent.length);
}

static void receive_message(Team team, Message message) {
  const Data data = new_data(message.received);
  MPI_Status status;
  expect(data, 0, message.key);
  if (message.receive_form == blocking) {
    MPI_Recv(BUFFER(data), message.asked_source, message.asked_tag, team.comm, &status);
    CHECK(status.MPI_SOURCE == message.from && status.MPI_TAG == message.tag);
  } else {
    MPI_Message matched;
    MPI_Mprobe(message.asked_source, message.asked_tag, team.comm, &matched, &status);
    check_status(&status, message);
    MPI_Imrecv(BUFFER(data), &matched, new_request());
  }
}

/* All receives are posted before any send, which allows ready sends. */
static void exchange_posted(Team team, const Message* messages, int count) {
  for (int i = 0; i < count; i++) {
    if (messages[i].to == team.rank) {
      post_receive(team, messages[i]);
    }
  }
  MPI_Barrier(team.comm);
  for (int i = 0; i < count; i++) {
    if (messages[i].from == team.rank) {
      send_message(team, messages[i]);
    }
  }
}

/* All ranks follow one order, so blocking calls cannot wait in a cycle. */
static void exchange_in_order(Team team, const Message* messages, int count) {
  for (int i = 0; i < count; i++) {
    if (messages[i].from == team.rank) {
      send_message(team, messages[i]);
    }
    if (messages[i].to == team.rank) {
      receive_message(team, messages[i]);
    }
  }
}

/* One rank takes whatever comes. Only the order of each sender's messages is certain. */
static void exchange_racing(Team team, Message* messages, int count) {
  const int collector = messages[0].to;
  int is_taken[most_messages] = {0};
  for (int i = 0; i < count; i++) {
    messages[i].to = collector;
    if (messages[i].from == team.rank) {
      send_message(team, messages[i]);
    }
  }
  for (int taken = 0; taken < count && team.rank == collector; taken++) {
    MPI_Status status;
    MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, team.comm, &status);
    int next = 0;
    while (is_taken[next] || messages[next].from != status.MPI_SOURCE) {
      CHECK(++next < count);
    }
    is_taken[next] = 1;
    check_status(&status, messages[next]);
    receive_message(team, messages[next]);
  }
  MPI_Barrier(team.comm); /* Keeps later messages from the wildcards. */
}

static void message_step(Team team) {
  enum { posted, in_order, racing, styles };
  const int style = draw(styles), count = 1 + draw(most_messages), way = draw(ways_to_complete);
  Message messages[most_messages];
  int buffer_bytes = 0;
  for (int i = 0; i < count; i++) {
    messages[i] = draw_message(team, style == posted);
    buffer_bytes += messages[i].sent.length + MPI_BSEND_OVERHEAD;
  }
  if (team.rank < 0) {
    return;
  }
  void* buffer = malloc(buffer_bytes);
  MPI_Buffer_attach(buffer, buffer_bytes);
  begun.request_count = begun.data_count = 0;
  if (style == posted) {
    exchange_posted(team, messages, count);
  } else if (style == in_order) {
    exchange_in_order(team, messages, count);
  } else {
    exchange_racing(team, messages, count);
  }
  complete(begun.request_count, begun.requests, way);
  for (int i = 0; i < begun.request_count; i++) {
    if (begun.requests[i] != MPI_REQUEST_NULL) {
      MPI_Request_free(&begun.requests[i]);
    }
  }
  for (int i = 0; i < begun.data_count; i++) {
    check_and_free(begun.data[i]);
  }
  MPI_Buffer_detach(&buffer, &buffer_bytes);
  free(buffer);
}
