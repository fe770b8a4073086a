! Makes the same calls as twin.c, with mpi_f08 if F08 is defined, with mpif.h if MPIF_H is, and with the older
! module otherwise. MPIX is for Open MPI 4.
#ifdef MPIX
#define MPI_Allreduce_init MPIX_Allreduce_init
#endif
program twin
#ifdef F08
  use mpi_f08
#ifdef MPIX
  use mpi_f08_ext
#endif
  implicit none
  type(MPI_Comm) :: comms(7)
  type(MPI_Request) :: requests(1)
  type(MPI_Status) :: status
#else
#ifdef MPIF_H
  implicit none
  include 'mpif.h'
#else
  use mpi
  implicit none
#endif
  integer :: comms(7), requests(1), status(MPI_STATUS_SIZE)
#endif
  integer :: rank, ranks, total, partial, index, error
  integer, asynchronous :: one, sum, again
  logical :: is_done

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
  one = rank + 1
  comms(1) = MPI_COMM_WORLD
  call MPI_Comm_dup(MPI_COMM_WORLD, comms(2), error)
  call MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, comms(3), error)
  call MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, comms(4), error)
  call MPI_Cart_create(MPI_COMM_WORLD, 1, [ranks], [.true.], .false., comms(5), error)
  call MPI_Cart_sub(comms(5), [.true.], comms(6), error)
  call MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, [modulo(rank - 1, ranks)], [one], &
                                      1, [modulo(rank + 1, ranks)], [one], MPI_INFO_NULL, .false., comms(7), error)
  total = 0
  do index = 1, 7
    call MPI_Ibarrier(comms(index), requests(1), error)
    call MPI_Wait(requests(1), status, error)
#ifdef MPIF_H
    call MPI_Allreduce(one, sum, 1, MPI_INTEGER, MPI_SUM, comms(index), error)
#else
    sum = one
    call MPI_Allreduce(MPI_IN_PLACE, sum, 1, MPI_INTEGER, MPI_SUM, comms(index), error)
#endif
    call MPI_Barrier(comms(index), error)
    total = total + sum
  end do
  call MPI_Iallreduce(one, sum, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, requests(1), error)
  is_done = .false.
  do while (.not. is_done)
    call MPI_Request_get_status(requests(1), is_done, status, error)
  end do
  call MPI_Waitall(1, requests, MPI_STATUSES_IGNORE, error)
  call MPI_Allreduce_init(one, again, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, MPI_INFO_NULL, requests(1), error)
  do index = 1, 2
    call MPI_Start(requests(1), error)
    is_done = .false.
    do while (.not. is_done)
      call MPI_Test(requests(1), is_done, status, error)
    end do
    sum = sum + again
  end do
  call MPI_Request_free(requests(1), error)
  call MPI_Scan(one, partial, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
  print '("rank ", i0, ":", 3(" ", i0))', rank, total, sum, partial
  call MPI_Finalize(error)
end program
